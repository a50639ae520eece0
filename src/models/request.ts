import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { JsonObject } from "../contracts/json.js";
import type { OutputMethod } from "./models.js";
import type { CacheHints } from "./prompt-cache.js";
import { toText } from "./text-protocol.js";
import { type WireSpec, wireName } from "./wire/wire-spec.js";

/** The call options that ask for structure, in OpenAI's form, which LangChain's other models take too. */
export interface Format {
  tools?: { type: "function"; function: WireSpec["definition"] & { strict?: true } }[];
  tool_choice?: string;
  response_format?:
    | { type: "json_object" }
    | {
        type: "json_schema";
        json_schema: { name: string; description?: string; schema: JsonObject; strict: true };
      };
}

export interface ModelRequest extends Format {
  messages: BaseMessage[];
  cacheHints?: CacheHints;
}

/** All that is sent for one attempt. */
export function buildRequest(
  method: OutputMethod,
  history: BaseMessage[],
  output: WireSpec,
  tools: WireSpec[],
  mayTalk = false,
): ModelRequest {
  const messages = history.map(withWireNames);
  // A forced call or a response format would leave the model no way to talk.
  if (mayTalk && (method === "functionCalling" || method === "jsonSchema")) {
    return { messages, tools: [...tools, output].map(asFunction) };
  }
  switch (method) {
    case "functionCalling":
      return {
        messages,
        tools: [...tools, output].map(asFunction),
        tool_choice: tools.length > 0 ? "any" : output.definition.name,
      };
    case "jsonSchema": {
      const { parameters: schema, ...heading } = output.definition;
      return {
        messages,
        ...(tools.length > 0 && { tools: tools.map(asFunction) }),
        response_format: { type: "json_schema", json_schema: { ...heading, schema, strict: true } },
      };
    }
    case "jsonMode":
      return {
        messages: toText(messages, output, tools, mayTalk && "inJson"),
        response_format: { type: "json_object" },
      };
    case "prompt":
      return { messages: toText(messages, output, tools, mayTalk && "plainly") };
  }
}

function asFunction({ definition }: WireSpec) {
  return { type: "function", function: { ...definition, strict: true } } as const;
}

function withWireNames(message: BaseMessage): BaseMessage {
  const calls = (AIMessage.isInstance(message) && message.tool_calls) || [];
  if (calls.every(({ name }) => name === wireName(name))) return message;
  const tool_calls = calls.map((call) => ({ ...call, name: wireName(call.name) }));
  const { content, additional_kwargs, response_metadata } = message;
  return new AIMessage({ content, additional_kwargs, response_metadata, tool_calls });
}
