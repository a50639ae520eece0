import { type JsonObject, parseJson } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Outcome } from "../cases/case.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { sameArguments } from "./same-call.js";

/** Holds the role's last answer, after any supplement or retry, against the recorded call. */
export function gradeCall(
  trial: Trial,
  recorded: { name: string; args: JsonObject },
  workflow: Workflow,
): Pick<Outcome, "grade" | "differences"> {
  const returns = eventsOf(trial, "handoff.returned").map(({ payload }) => payload);
  const packet = returns.at(-1)?.packet;
  const effect = workflow.effects.get(recorded.name);
  const reads = returns
    .flatMap(({ reads }) => reads)
    .map(({ name, args }) => ({ name, args: parseJson(args) ?? null }));
  const made = effect ? (packet?.outcome === "done" ? packet.effects : []) : reads;

  // A proposal has had its defaults filled in, and names a draft where the recording has its text.
  const asProposed = (args: JsonObject) => ({
    ...args,
    ...effect?.schema.safeParse(args).data,
    ...(effect?.draft && { [effect.draft]: null }),
  });
  const isRight = made.some(
    ({ name, args }) =>
      name === recorded.name && sameArguments(asProposed(Object(args)), asProposed(recorded.args)),
  );
  if (isRight) return { grade: "right", differences: [] };

  const show = ({ name, args }: (typeof made)[number]) => `${name} ${JSON.stringify(args)}`;
  const wanted = `Recorded: ${show(recorded)}`;
  if (made.length > 0)
    return { grade: "wrong", differences: [wanted, ...made.map((call) => `Made: ${show(call)}`)] };
  const words = packet
    ? packet.reply || packet.missing.join("; ") || packet.summary
    : "no handoff was accepted";
  const isUnusable = packet?.failure === "model_failure" || packet?.failure === "model_refusal";
  return { grade: isUnusable ? "wrong" : "asked", differences: [wanted, `No call: ${words}`] };
}
