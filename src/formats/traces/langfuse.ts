import { isObject, textOf } from "../../contracts/json.js";
import { decoded, fieldsOf, itemsOf } from "../fields.js";
import { idOf, type SpanReader, spansIn, timeOf } from "./span.js";

/** Langfuse's observations, traces and sessions. Its API and pages write camelCase, and its blob exports snake_case. */
export const langfuse: SpanReader = ({ value, place }) => {
  const row = fieldsOf(value);
  if (Array.isArray(row.data)) return spansIn(row.data, "record", place, langfuse);
  if (Array.isArray(row.traces)) {
    return spansIn(row.traces, "trace", place, langfuse).map((span) => ({
      ...span,
      thread: span.thread ?? idOf(row.id),
    }));
  }
  if (isObject(row.trace))
    return langfuse({ value: { observations: row.observations, ...row.trace }, place });

  const traceId = idOf(row.traceId, row.trace_id);
  const isObservation = /^[A-Z]+$/.test(textOf(row.type)) && !("content" in row) && !("data" in row);
  const isTrace =
    Array.isArray(row.observations) ||
    ("timestamp" in row && ("sessionId" in row || "session_id" in row) && "input" in row);
  if (!isObservation && !isTrace) return undefined;

  const trace = (isObservation ? traceId : undefined) ?? idOf(row.id) ?? place;
  const isModel = row.type === "GENERATION" && !/embed/i.test(textOf(row.model ?? row.provided_model_name));
  const isInner = row.type === "GENERATION" || row.parentObservationId || row.parent_observation_id;
  const children = spansIn(itemsOf(row.observations), "observation", place, langfuse);
  return [
    {
      place,
      trace,
      thread: idOf(row.sessionId, row.session_id),
      startedAt: timeOf(row.startTime ?? row.start_time ?? row.timestamp, place),
      kind: isModel ? "model" : isInner ? "other" : "root",
      ...messagesAndTools(decoded(row.input)),
      output: decoded(row.output),
    },
    ...children.map((child) => ({ ...child, trace })),
  ];
};

/**
 * Langfuse's handlers for LangChain log each tool's definition as a message from a tool. The one for JavaScript also
 * gives a tool's result the tool's name as its role.
 */
function messagesAndTools(input: unknown): { input: unknown; tools?: unknown[] } {
  if (!Array.isArray(input)) return { input };
  const messages: unknown[] = [];
  const tools: unknown[] = [];
  const called = new Set<unknown>();
  for (const message of input) {
    const { role, content, tool_calls, tool_call_id } = fieldsOf(message);
    for (const call of itemsOf(tool_calls).map(fieldsOf))
      called.add(fieldsOf(call.function).name ?? call.name);
    const { type, function: wrapped, input_schema, parameters, toolSpec } = fieldsOf(content);
    if (role === "tool" && !tool_call_id && (type ?? wrapped ?? input_schema ?? parameters ?? toolSpec))
      tools.push(content);
    else
      messages.push(role && called.has(role) ? { ...fieldsOf(message), role: "tool", name: role } : message);
  }
  return { input: messages, tools: tools.length > 0 ? tools : undefined };
}
