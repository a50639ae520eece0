import { InputError } from "../../contracts/errors.js";
import { isObject, type Json, leavesOf } from "../../contracts/json.js";
import type { Message } from "../../contracts/message.js";
import { parseMessage, unwrap } from "../../contracts/parse-message.js";
import { fieldsOf, itemsOf } from "../fields.js";
import { invocationsOf } from "./ai-sdk.js";
import { type Block, mark, type Part, type Result } from "./part.js";
import { contentOfResult, kindOf, readBlock } from "./read-block.js";

/** Keys that hold nothing that was said, so that a message with no others is truly empty. */
const SAYS_NOTHING =
  /^(role|type|name|status|.*(id|_at|At|time|timestamp|metadata|kwargs|reason)|reasoning.*)$/;

/** Reads a message of any format. It may be several in OpenAI's form, where each tool result is a message. */
export function readMessage(value: unknown, place: string): Message[] {
  const given = unwrap(value);
  if (typeof given !== "object" || given === null) return [parseMessage(given, place)];
  const fields: Block = { ...given };
  const withContent = (content: unknown) => parseMessage({ ...fields, content }, place);
  const bare = withContent(null);
  const blocks = blocksOf(fields);

  if (bare.role === "tool" && (blocks ? !blocks.some(isAboutCall) : isObject(fields.content))) {
    return [withContent(contentOfResult({ content: blocks ?? fields.content }))];
  }
  if (blocks) return assemble(bare, partsOf(blocks, bare, place, itemsOf(fields.parts).length > 0), place);

  // Only a model or a tool has cause to give `null`.
  const lacksContent = fields.content === undefined || (fields.content === null && bare.role === "user");
  if (lacksContent && !bare.text && !bare.toolCalls) refuseOtherKeys(fields, place);
  return [withContent(fields.content)];
}

function refuseOtherKeys(fields: Block, place: string): void {
  for (const [key, value] of Object.entries(fields)) {
    if (SAYS_NOTHING.test(key) || !leavesOf(value as Json).some(Boolean)) continue;
    throw new InputError(
      `${place} has no content, and Baton cannot read its "${key.slice(0, 40)}". Put its words in "content".`,
    );
  }
}

/** An item of the Responses API is a block that stands among the messages, with no role. */
export function readItem(value: unknown, place: string): Message[] | undefined {
  const { role, type, content } = fieldsOf(value);
  // LangChain's messages have a `type` in place of a role too.
  if (role !== undefined || typeof type !== "string" || (content !== undefined && type !== "reasoning"))
    return undefined;
  if (type === "item_reference" || type === "compaction") {
    throw new InputError(
      `${place} has the type "${type}", whose content only OpenAI can read. Log the items that it stands for.`,
    );
  }
  const parts = readBlock(value);
  if (parts?.length === 0) return [];
  const isFromAssistant =
    !["text", "attachment"].includes(parts?.[0]?.kind ?? "") || type === "image_generation_call";
  return parts && isFromAssistant ? assemble({ role: "assistant", text: "" }, parts, place) : undefined;
}

/** A message's blocks, with what some formats keep beside them, or `undefined` if it has at most plain text. */
function blocksOf(fields: Block): unknown[] | undefined {
  const { parts, content, content_blocks: standard, audio } = fields;
  const own = [parts, content, standard].map(itemsOf).find((list) => list.length > 0);
  const words = typeof content === "string" && content ? [content] : [];
  const spoken = audio && !content ? [fieldsOf(audio).transcript ?? { type: "audio" }] : [];
  const files = itemsOf(fields.experimental_attachments).map((file) => ({ ...fieldsOf(file), type: "file" }));
  const blocks = [...(own ?? [...invocationsOf(fields), ...words]), ...spoken, ...files];
  return own || blocks.length > words.length ? blocks : undefined;
}

/** A tool's message either is one result, as OpenAI's is, or holds blocks that each name their call. */
function isAboutCall(block: unknown): boolean {
  return /^tool(-|_call)/.test(kindOf(block)) || readBlock(block)?.[0]?.kind === "result";
}

/**
 * Providers keep adding types of block to `content`. An unknown one there leaves a mark, as long as something beside it
 * can be read. Anything else that is unknown is refused.
 */
function partsOf(blocks: unknown[], bare: Message, place: string, isStrict: boolean): Part[] {
  const read = blocks.map(readBlock);
  const isRead = Boolean(bare.toolCalls) || read.some((parts) => parts?.some(({ kind }) => kind !== "step"));
  const isWordless = !isRead && bare.role === "user";
  return blocks.flatMap((block, index) => {
    const parts = read[index];
    if (parts && !isWordless) return parts;
    if (isRead && !isStrict && bare.role !== "tool" && isObject(block)) return mark(kindOf(block));
    throw new InputError(
      `${place}, block ${index + 1}: Baton cannot read this "${kindOf(block).slice(0, 40)}". Give it as text, or take it out.`,
    );
  });
}

/** Puts parts in OpenAI's order: what the model said and called in one step, then a message for each result. */
function assemble(bare: Message, parts: Part[], place: string): Message[] {
  const { toolCalls: ownCalls = [], ...labels } = bare;
  const messages: Message[] = [];
  let texts: (string | Block)[] = [];
  let calls: Extract<Part, { kind: "call" }>[] = [];
  const addResult = (result: Result) => {
    const { id = bare.toolCallId, name } = result;
    messages.push(
      parseMessage({ role: "tool", content: contentOfResult(result), tool_call_id: id, name }, place),
    );
  };
  const endStep = () => {
    if (texts.length > 0 || calls.length > 0) {
      messages.push({
        ...labels,
        ...parseMessage({ role: bare.role, content: texts, tool_calls: calls }, place),
      });
    }
    for (const { result } of calls) if (result) addResult(result);
    [texts, calls] = [[], []];
  };

  // LangChain repeats a message's calls among its blocks.
  const own = ownCalls.map((call): Part => ({ kind: "call", ...call }));
  const isRepeat = (part: Part) => part.kind === "call" && ownCalls.some(({ name }) => name === part.name);
  for (const part of [...parts.filter((each) => !isRepeat(each)), ...own]) {
    if (part.kind === "call") calls.push(part);
    else if (part.kind === "step") endStep();
    else if (part.kind === "text" || part.kind === "attachment") {
      if (calls.some(({ result }) => result)) endStep();
      texts.push(part.kind === "text" ? part.text : part.block);
    } else {
      // What a user adds to results comes after them all.
      if (bare.role === "assistant") endStep();
      addResult(part);
    }
  }
  endStep();
  return messages.length > 0 || bare.role === "tool" ? messages : [bare];
}
