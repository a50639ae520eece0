import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { InMemoryStore } from "@langchain/langgraph";
import { seats } from "./remember-customer.js";

/** Stands where Langfuse's `CallbackHandler` or LangSmith's `LangChainTracer` would. */
const toolLog = BaseCallbackHandler.fromMethods({
  handleToolStart(_tool, _input, _id, _parent, _tags, metadata, name) {
    console.error(`${metadata?.session_id} ${metadata?.baton_handoff_id} ${name}`);
  },
});

/** A `baton.config.ts`. `Runtime` takes the same three keys, beside its `storage`. */
export default { workflows: [seats], callbacks: [toolLog], store: new InMemoryStore() };
