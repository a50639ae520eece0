import { textOf } from "../../contracts/json.js";
import { decoded, fieldsOf, itemsOf } from "../fields.js";
import { idOf, type SpanReader, spansIn, timeOf } from "./span.js";

const INPUT = "gen_ai.input.messages";

/** Spans and events with OpenTelemetry's GenAI attributes: as OTLP JSON, or as an SDK prints them. */
export const openTelemetry: SpanReader = ({ value, place }) => {
  const span = fieldsOf(value);
  const resources = span.resourceSpans ?? span.resourceLogs;
  if (resources) {
    const scopes = itemsOf(resources)
      .map(fieldsOf)
      .flatMap((each) => itemsOf(each.scopeSpans ?? each.scopeLogs));
    const spans = scopes.map(fieldsOf).flatMap((scope) => itemsOf(scope.spans ?? scope.logRecords));
    return spansIn(spans, "span", place, openTelemetry);
  }
  const attributes = attributesIn(span);
  const trace = idOf(span.traceId, span.trace_id, fieldsOf(span.context).trace_id);
  const thread = idOf(attributes["gen_ai.conversation.id"], attributes["session.id"]);
  const exchange = genAiExchange(span);
  if (exchange ? !trace && !thread : !trace || !span.attributes) return undefined;

  const nanoseconds = Number(span.startTimeUnixNano ?? span.timeUnixNano);
  return [
    {
      place,
      trace: trace ?? place,
      thread,
      startedAt: nanoseconds / 1e6 || timeOf(span.start_time ?? span.startTime ?? span.timestamp, place),
      kind: exchange ? (isAgent(attributes) ? "root" : "model") : "other",
      input: exchange,
      output: exchange?.output,
    },
  ];
};

/** The request and the response that a span records, if it has messages. */
export function genAiExchange(span: unknown) {
  const attributes = attributesIn(fieldsOf(span));
  if (!(INPUT in attributes)) return undefined;
  const output = decoded(attributes["gen_ai.output.messages"]);
  const areChoices =
    !isAgent(attributes) && itemsOf(output).every((each) => fieldsOf(each).role === "assistant");
  return {
    system: decoded(attributes["gen_ai.system_instructions"]),
    messages: decoded(attributes[INPUT]),
    tools: attributes["gen_ai.tool.definitions"],
    output: areChoices && Array.isArray(output) ? output.slice(0, 1) : output,
  };
}

function isAgent(attributes: Record<string, unknown>): boolean {
  return ["invoke_agent", "invoke_workflow"].includes(textOf(attributes["gen_ai.operation.name"]));
}

/** Messages may stand on a span, or on one of its events. */
function attributesIn(span: Record<string, unknown>): Record<string, unknown> {
  const events = itemsOf(span.events).map((event) => attributesOf(fieldsOf(event).attributes));
  return Object.assign({}, ...events, attributesOf(span.attributes ?? span));
}

/** OTLP lists attributes as pairs, and wraps each value in its type. */
function attributesOf(given: unknown): Record<string, unknown> {
  if (!Array.isArray(given)) return fieldsOf(given);
  return Object.fromEntries(given.map(fieldsOf).map(({ key, value }) => [key, unwrapped(value)]));
}

function unwrapped(value: unknown): unknown {
  const [type, inner] = Object.entries(fieldsOf(value))[0] ?? [];
  if (type === "arrayValue") return itemsOf(fieldsOf(inner).values).map(unwrapped);
  if (type === "kvlistValue") return attributesOf(fieldsOf(inner).values);
  if (type === "intValue" && Number.isSafeInteger(Number(inner))) return Number(inner);
  return inner ?? null;
}
