import { decoded, fieldsOf, itemsOf } from "../fields.js";
import { idOf, type SpanReader, spansIn, timeOf } from "./span.js";

/** LangSmith's runs, as its API, SDKs and command line write them, and the examples of its datasets. */
export const langSmith: SpanReader = ({ value, place }) => {
  const run = fieldsOf(value);
  if (Array.isArray(run.runs)) return spansIn(run.runs, "run", place, langSmith);
  if (!("run_type" in run || "inputs" in run)) return undefined;

  const extra = fieldsOf(decoded(run.extra));
  const metadata = fieldsOf(extra.metadata ?? run.custom_metadata ?? run.metadata);
  const parameters = fieldsOf(extra.invocation_params);
  const trace = idOf(run.trace_id, run.parent_run_id, run.id, run.run_id) ?? place;
  const children = spansIn(itemsOf(run.child_runs), "child run", place, langSmith);
  return [
    {
      place,
      trace,
      // A run's own `session_id` names its project, and not its thread.
      thread: idOf(metadata.thread_id, metadata.session_id, metadata.conversation_id),
      startedAt: timeOf(run.start_time, place),
      kind: run.run_type === "llm" ? "model" : run.parent_run_id ? "other" : "root",
      input: decoded(run.inputs),
      output: decoded(run.outputs),
      tools: parameters.tools ?? parameters.functions,
    },
    ...children.map((child) => ({ ...child, trace })),
  ];
};
