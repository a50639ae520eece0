import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, SystemMessage } from "@langchain/core/messages";
import { remembered } from "../packets/remembered.js";
import { withMediaFor } from "./media.js";
import { modelName } from "./model-name.js";
import { plainText } from "./plain-text.js";
import type { ModelRequest } from "./request.js";
import { portableSchema } from "./wire/portable-schema.js";

/** LangChain's clients for APIs that know neither strict schemas nor `response_format`. */
const OWN_APIS = ["anthropic", "googlegenerativeai", "chat_bedrock_converse", "ollama"];

/** Models that refuse OpenAI's strict schemas or a forced call, whichever server they stand behind. */
const OTHER_MAKERS = /claude|gemini|deepseek/i;

const portable = remembered(portableSchema);

/** A request, which is built in OpenAI's form, as this model's provider accepts it. */
export function fitRequest(chat: BaseChatModel, request: ModelRequest): ModelRequest {
  const client = chat._llmType();
  if (client === "stand-in") return request;
  const history = request.messages.map((message) => withoutForeignParts(message, client));
  const fitted = { ...request, messages: withMediaFor(client, history) };
  const hasOwnApi = OWN_APIS.includes(client);
  if (!hasOwnApi && !OTHER_MAKERS.test(modelName(chat))) return fitted;
  // Beside a response format, LangChain's client for OpenAI would make every tool strict again.
  return withPortableTools(hasOwnApi || fitted.tools ? withFormatAsTool(fitted) : fitted);
}

/** A session can outlive a change of provider, and one provider's blocks mean nothing to another. */
function withoutForeignParts(message: BaseMessage, client: string): BaseMessage {
  if (!AIMessage.isInstance(message) || (message.response_metadata.client ?? client) === client)
    return message;
  return new AIMessage({ content: plainText(message.text), tool_calls: message.tool_calls });
}

function withFormatAsTool({ response_format: format, ...request }: ModelRequest): ModelRequest {
  if (format?.type !== "json_schema") return request;
  const { schema: parameters, ...heading } = format.json_schema;
  const output = { type: "function", function: { ...heading, parameters } } as const;
  const { tools = [] } = request;
  return { ...request, tools: [...tools, output], tool_choice: tools.length > 0 ? "any" : heading.name };
}

/** Sends tools that are not strict, and asks for a call in the system message instead of forcing it. */
function withPortableTools({ tool_choice: forced, ...request }: ModelRequest): ModelRequest {
  const tools = request.tools?.map(({ type, function: { name, description, parameters } }) => ({
    type,
    function: { name, description, parameters: portable(parameters) },
  }));
  if (!forced) return { ...request, tools };
  const demand = `Answer only by calling ${forced === "any" ? "a tool" : `the tool ${forced}`}.`;
  const [first, ...others] = request.messages;
  const messages =
    first?.type === "system"
      ? [new SystemMessage(`${first.text}\n\n${demand}`), ...others]
      : [new SystemMessage(demand), ...request.messages];
  return { ...request, tools, messages };
}
