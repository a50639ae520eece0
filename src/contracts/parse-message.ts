import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { z } from "zod";
import { attaching } from "./attachment.js";
import { splitContent } from "./attachment-block.js";
import { InputError, parseInput } from "./errors.js";
import { isObject, Json, parseJson, textOf } from "./json.js";
import { INPUT_LIMITS } from "./limits.js";
import { Message } from "./message.js";
import { Time } from "./time.js";

const ROLES = new Map<string, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

const Block = z.union([z.string(), z.looseObject({ type: z.string().optional() })]);

const Arguments = z.union([z.string(), z.record(z.string(), z.unknown())]).nullish();
const Call = z.object({
  id: z.string().nullish(),
  name: z.string(),
  args: Arguments,
  arguments: Arguments,
  input: Arguments,
});
/** OpenAI nests a call's name and arguments under `function`, and LangChain does not. */
const AnyCall = z.preprocess(
  (call) => (isObject(call) && isObject(call.function) ? { id: call.id, ...call.function } : call),
  Call,
);

const Fields = z.object({
  role: z.string().optional(),
  type: z.string().optional(),
  content: z.union([z.string(), z.array(Block)], "expected text, a list of blocks or null").nullish(),
  refusal: z.string().nullish(),
  name: z.string().nullish(),
  tool_call_id: z.string().nullish(),
  tool_calls: z.array(AnyCall).nullish(),
  invalid_tool_calls: z.array(AnyCall).nullish(),
  function_call: Call.nullish(),
  additional_kwargs: z
    .object({
      tool_calls: z.array(AnyCall).nullish(),
      function_call: Call.nullish(),
      baton_sent_at: Time.optional(),
      baton_request_id: z.string().optional(),
      baton_attachments: Message.shape.attachments,
      baton_unstored: Message.shape.unstored,
    })
    .nullish(),
});
type Fields = z.infer<typeof Fields>;

/** LangChain writes a message in two ways: by `JSON.stringify`, and by `toDict`. */
export function unwrap(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (isObject(value.kwargs) && Array.isArray(value.id)) {
    return { ...value.kwargs, type: String(value.id.at(-1)).replace(/Message(Chunk)?$/, "") };
  }
  const isWhole = "role" in value && ("content" in value || "tool_calls" in value);
  return isObject(value.data) && !isWhole ? { ...value.data, type: value.type } : value;
}

/** Reads one of OpenAI's or LangChain's messages. `place` names it in an error. */
export function parseMessage(value: unknown, place: string): Message {
  const fields = parseInput(Fields, unwrap(value), place);
  const given = fields.role ?? fields.type;
  const role = ROLES.get(given?.trim().toLowerCase() ?? "");
  if (!role) {
    const fault = given === undefined ? "has no role" : `has the unknown role "${given.slice(0, 40)}"`;
    throw new InputError(`${place} ${fault}. Use system, user, assistant or tool.`);
  }

  const toolCalls = callsIn(fields, place).map(({ id, name, ...call }) => ({
    id: id ?? "",
    name,
    args: textOf(
      parseInput(Json, call.args ?? call.arguments ?? call.input ?? {}, `${place}, arguments of ${name}`),
    ),
  }));
  const content = fields.content || fields.refusal || "";
  const { text, ...attached } = splitContent([content].flat(), role, textOfBlock);
  const { baton_attachments: attachments, baton_unstored: unstored } = fields.additional_kwargs ?? {};

  const length = toolCalls.reduce((sum, call) => sum + call.args.length, text.length);
  if (length > INPUT_LIMITS.charactersInMessage) {
    throw new InputError(
      `${place} has ${length} characters. The limit is ${INPUT_LIMITS.charactersInMessage}.`,
    );
  }
  return {
    role,
    text,
    ...attaching(attachments),
    ...(unstored && { unstored }),
    ...attached,
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(fields.additional_kwargs?.baton_sent_at && {
      sentAt: fields.additional_kwargs.baton_sent_at,
      requestId: fields.additional_kwargs.baton_request_id,
    }),
    ...(role === "tool" && fields.tool_call_id && { toolCallId: fields.tool_call_id }),
    ...(role === "tool" && fields.name && { toolName: fields.name }),
  };
}

const CALL_BLOCKS = ["tool_call", "tool_use"];

/** LangChain may repeat a message's calls in its blocks or in `additional_kwargs`, or keep them only there. */
function callsIn(fields: Fields, place: string): z.infer<typeof Call>[] {
  const { content, additional_kwargs: extra } = fields;
  const own = [fields.tool_calls, fields.invalid_tool_calls, fields.function_call].flatMap(
    (each) => each ?? [],
  );
  const older = [extra?.tool_calls, extra?.function_call].flatMap((each) => each ?? []);
  if (own.length > 0) return own;
  if (older.length > 0 || !Array.isArray(content)) return older;
  return content
    .filter((block) => typeof block !== "string" && CALL_BLOCKS.includes(block.type ?? ""))
    .map((block) => parseInput(Call, block, `${place}, a tool call`));
}

/** A model's private reasoning is no part of the conversation. */
const SILENT_BLOCKS = [...CALL_BLOCKS, "reasoning", "thinking", "redacted_thinking"];

/** A picture or a file that comes without its bytes leaves a mark, so that a receiver knows that something was there. */
function textOfBlock(block: z.infer<typeof Block>): string[] {
  if (typeof block === "string") return [block];
  if (SILENT_BLOCKS.includes(block.type ?? "")) return [];
  const text = block.text ?? block.refusal ?? block.content;
  return [typeof text === "string" ? text : `[${block.type ?? "attachment"}]`];
}

export function toLangChain(message: Message): BaseMessage {
  const { role, text, toolCalls = [], toolCallId = "", toolName, id, sentAt, requestId } = message;
  const { attachments, unstored } = message;
  const attached = {
    ...(attachments && { baton_attachments: attachments }),
    ...(unstored && { baton_unstored: unstored }),
  };
  if (role === "system") return new SystemMessage(text);
  if (role === "user")
    return new HumanMessage({
      content: text,
      additional_kwargs: {
        ...attached,
        ...(sentAt && { baton_sent_at: sentAt, baton_request_id: requestId }),
      },
    });
  if (role === "tool")
    return new ToolMessage({
      content: text,
      tool_call_id: toolCallId,
      name: toolName,
      additional_kwargs: attached,
    });
  const calls = toolCalls.map((call) => ({ ...call, parsed: parseJson(call.args) }));
  return new AIMessage({
    id,
    content: text,
    additional_kwargs: attached,
    tool_calls: calls.flatMap(({ id, name, parsed }) =>
      isObject(parsed) ? [{ id, name, args: parsed }] : [],
    ),
    invalid_tool_calls: calls.flatMap(({ parsed, ...call }) => (isObject(parsed) ? [] : [call])),
  });
}
