import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import {
  ChatOpenAIResponses,
  convertMessagesToResponsesInput,
  convertResponsesMessageToAIMessage,
  type OpenAIClient,
} from "@langchain/openai";
import { statusOf } from "./checked-fetch.js";
import type { Format } from "./request.js";
import type { OnProgress } from "./send.js";

type Request = OpenAIClient.Responses.ResponseCreateParamsNonStreaming;
type Response = OpenAIClient.Responses.Response;

interface CallDetails {
  onProgress?: OnProgress;
  promptCacheOptions?: Request["prompt_cache_options"];
}

/**
 * A client for OpenAI's Responses API that has OpenAI store nothing. Reasoning comes back encrypted, and is sent
 * again with its message. LangChain's own drops `strict`, a required tool choice and the marks for caching.
 */
export class OpenAiResponsesModel extends ChatOpenAIResponses {
  override async _generate(
    history: BaseMessage[],
    options: this["ParsedCallOptions"] & CallDetails,
  ): Promise<ChatResult> {
    const { tools, tool_choice } = options as Format;
    const messages = history.map(withInputBlocks);
    const request = {
      ...this.invocationParams(options),
      input: convertMessagesToResponsesInput({ messages, zdrEnabled: false, model: this.model }),
      tools: tools?.map((tool) => ({ type: "function", strict: false, ...tool.function })),
      ...(tool_choice === "any" && { tool_choice: "required" }),
      prompt_cache_options: options.promptCacheOptions,
      store: false,
      // Models that do not reason refuse a request for encrypted reasoning.
      ...(!/gpt-[34]/.test(this.model) && { include: ["reasoning.encrypted_content"] }),
      stream: false,
    } as Request;
    const response = await this.#respond(request, options);
    const message = withCacheWrites(convertResponsesMessageToAIMessage(response), response);
    return { generations: [{ text: message.text, message }] };
  }

  /** A stream's last event holds the whole response, so that both kinds of call are read by the same code. */
  async #respond(request: Request, { signal, onProgress }: CallDetails & { signal?: AbortSignal }) {
    const options = this._getClientOptions({ signal, maxRetries: 0 });
    if (!onProgress) return this.client.responses.create(request, options);
    let text = "";
    for await (const event of await this.client.responses.create({ ...request, stream: true }, options)) {
      if (event.type === "response.completed" || event.type === "response.incomplete") return event.response;
      if (event.type === "response.output_text.delta") {
        text += event.delta;
        onProgress(text);
      }
      const error = event.type === "response.failed" ? event.response.error : event.type === "error" && event;
      if (error) throw Object.assign(new Error(error.message), { code: error.code, status: statusOf(error) });
    }
    throw new Error("the stream ended before the reply did");
  }
}

/** LangChain passes on whole only the blocks that are already in this API's form. */
function withInputBlocks(message: BaseMessage): BaseMessage {
  if (message.type === "ai" || typeof message.content === "string") return message;
  const content = message.content.map((block) => {
    if (block.type === "text") return { ...block, type: "input_text" };
    return block.type === "file" && block.file ? { type: "input_file", ...block.file } : block;
  });
  return Object.assign(Object.create(message), { content });
}

function withCacheWrites(message: AIMessage, { usage }: Response): AIMessage {
  const { cache_write_tokens } = Object(usage?.input_tokens_details);
  Object.assign(message.usage_metadata?.input_token_details ?? {}, { cache_creation: cache_write_tokens });
  return message;
}
