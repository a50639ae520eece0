import { digest, sameValue } from "../../contracts/digest.js";
import { InputError, parseInput } from "../../contracts/errors.js";
import { parseJson } from "../../contracts/json.js";
import type { Message, ToolSpec } from "../../contracts/message.js";
import type { Conversation } from "../conversation.js";
import { readRequest, readResponse } from "../exchange.js";
import { fieldsOf } from "../fields.js";
import { withinLimits } from "../parse-messages.js";
import { Tools } from "../tools.js";
import type { Span } from "./span.js";

/** A conversation up to the end of one span. */
interface Transcript {
  span: Span;
  system: Message[];
  messages: Message[];
  /** A digest of each message, by which a later request is seen to repeat it. */
  keys: string[];
  /** How many of the messages came before the span's output. */
  sent: number;
  tools: ToolSpec[];
  follows: unknown;
}

/**
 * The conversations in an export. An agent sends its history again with every call to a model, so a thread's calls are
 * joined where one goes on from another. Calls that do not, such as a subagent's, are conversations of the same group.
 */
export function joinSpans(spans: readonly Span[], file: string): Conversation[] {
  const threadOf = new Map(spans.flatMap(({ trace, thread }) => (thread ? [[trace, thread]] : [])));
  const groups = new Map<string, Transcript[]>();
  for (const span of spansToRead(spans, file)) {
    const group = threadOf.get(span.trace) ?? span.trace;
    groups.set(group, add(groups.get(group) ?? [], transcriptOf(span)));
  }

  const unthreaded = [...groups.values()].flat().filter(({ span }) => !threadOf.has(span.trace));
  const repeated = repeatedLater(unthreaded);
  return [...groups].flatMap(([group, transcripts]) =>
    transcripts
      .filter((each) => !repeated.has(each))
      .sort((a, b) => b.messages.length - a.messages.length)
      .map(({ span: { place }, system, messages, tools }, index) => ({
        id: index === 0 ? group : `${group}~${index + 1}`,
        group,
        place,
        messages: withinLimits([...system, ...messages], place),
        ...(tools.length > 0 && { tools }),
      })),
  );
}

/** Calls to models, oldest first. An export of whole traces may list none, and then each trace's root stands in. */
function spansToRead(spans: readonly Span[], file: string): Span[] {
  const calls = spans.filter(({ kind }) => kind === "model");
  const traces = new Set(calls.map(({ trace }) => trace));
  // Beside traces that call a model, one with no messages is some other work of the application's.
  const isTalk = ({ input }: Span) => calls.length === 0 || "messages" in fieldsOf(input);
  const roots = spans.filter((span) => span.kind === "root" && !traces.has(span.trace) && isTalk(span));
  if (calls.length + roots.length === 0) {
    throw new InputError(`${file} is an export of traces, but has no call to a model with its messages.`);
  }
  return [...calls, ...roots].sort((a, b) => a.startedAt - b.startedAt);
}

function transcriptOf(span: Span): Transcript {
  const { input, output, place } = span;
  if (input == null) throw new InputError(`${place} has no input. Export it with its inputs and outputs.`);
  const request = readRequest(input, `${place}, input`);
  const reply = readResponse(output, `${place}, output`);
  // A graph's output is its whole state, which holds its input too.
  const all = reply.some(({ role }) => role === "user") ? reply : [...request.messages, ...reply];
  const opening = all.findIndex(({ role }) => role !== "system");
  const system = opening < 0 ? all : all.slice(0, opening);
  const messages = all.slice(system.length);
  return {
    span,
    system,
    messages,
    keys: messages.map(keyOf),
    sent: all === reply ? messages.length : request.messages.length - system.length,
    tools: request.tools ?? parseInput(Tools, span.tools ?? [], `${place}, tools`),
    follows: request.follows,
  };
}

/** A reply may be spaced in another way when it is sent back as history. */
function keyOf({ role, text, toolCalls = [] }: Message): string {
  return digest([role, text.trim(), toolCalls.map(({ name, args }) => [name, parseJson(args) ?? args])]);
}

/** Joins `next` to the latest transcript that it goes on from, or else starts another. */
function add(transcripts: Transcript[], next: Transcript): Transcript[] {
  for (const earlier of transcripts.toReversed()) {
    const kept = keptOf(earlier, next);
    if (kept === undefined) continue;
    const tools = new Map([...earlier.tools, ...next.tools].map((tool) => [tool.name, tool]));
    const joined = {
      ...next,
      system: next.system.length > 0 ? next.system : earlier.system,
      messages: [...earlier.messages.slice(0, kept), ...next.messages],
      keys: [...earlier.keys.slice(0, kept), ...next.keys],
      sent: kept + next.sent,
      tools: [...tools.values()],
    };
    return [...transcripts.filter((each) => each !== earlier), joined];
  }
  return [...transcripts, next];
}

/** How many of the earlier messages come before those of `next`, or `undefined` if it does not go on from them. */
function keptOf(earlier: Transcript, next: Transcript): number | undefined {
  const repeats = (keys: string[]) =>
    keys.length <= next.sent && keys.every((key, index) => key === next.keys[index]);
  // The request repeats the history, or a window on its end.
  const start = earlier.keys.findIndex(
    (key, index) => key === next.keys[0] && repeats(earlier.keys.slice(index)),
  );
  if (start >= 0) return start;
  // The request is a retry, and the earlier reply was thrown away.
  const isSameAgent = sameValue(earlier.system, next.system);
  if (isSameAgent && repeats(earlier.keys.slice(0, earlier.sent))) return 0;

  // The request holds only what is new, since the provider or the application keeps the history.
  const answered = next.messages[0]?.toolCallId;
  const isNew =
    (next.span.kind === "root" && earlier.span.kind === "root") ||
    (next.follows && next.follows === fieldsOf(earlier.span.output).id) ||
    earlier.messages.at(-1)?.toolCalls?.some(({ id }) => id === answered);
  return isNew ? earlier.messages.length : undefined;
}

/**
 * The transcripts that a longer one begins with. With no thread, each turn is a trace of its own, and the last repeats
 * the others. Sorting puts a transcript just before one that extends it.
 */
function repeatedLater(transcripts: Transcript[]): Set<Transcript> {
  const sorted = transcripts
    .map((transcript) => ({ transcript, text: transcript.keys.join() }))
    .sort((a, b) => Number(a.text > b.text) - Number(a.text < b.text));
  return new Set(
    sorted
      .filter(({ text }, index) => sorted[index + 1]?.text.startsWith(`${text},`))
      .map((each) => each.transcript),
  );
}
