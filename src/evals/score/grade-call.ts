import { z } from "zod";
import { type JsonObject, parseJson } from "../../contracts/json.js";
import type { ReturnPacket } from "../../contracts/return-packet.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Outcome } from "../cases/case.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { type Call, sameArguments } from "./same-call.js";

/**
 * Holds the role's last answer, after any supplement or retry, against the recording. Of calls that were
 * recorded side by side, any one is the next call.
 */
export function gradeCall(
  trial: Trial,
  recorded: readonly Call[],
  workflow: Workflow,
): Pick<Outcome, "grade" | "differences"> {
  // A call that no model may make would fail in every arm, and such ties would count toward "no worse".
  if (!recorded.some((call) => canBeMade(call, workflow))) return { grade: null, differences: [] };

  const returns = eventsOf(trial, "handoff.returned").map(({ payload }) => payload);
  const packet = returns.at(-1)?.packet;
  const reads = returns
    .flatMap(({ reads }) => reads)
    .filter(({ name }) => workflow.tools.has(name))
    .map(({ name, args }): Call => ({ name, args: Object(parseJson(args)) }));
  const made = [
    ...(recorded.some(({ name }) => workflow.tools.has(name)) ? reads : []),
    ...(packet?.outcome === "done" ? packet.effects : []),
  ];
  const isSame = (a: Call, b: Call) =>
    a.name === b.name && sameArguments(asProposed(a, workflow), asProposed(b, workflow));
  if (made.some((call) => recorded.some((each) => isSame(call, each))))
    return { grade: "right", differences: [] };

  const show = (label: string, calls: readonly Call[]) =>
    calls.map(({ name, args }) => `${label}: ${name} ${JSON.stringify(args)}`);
  const wanted = show("Recorded", recorded);
  if (made.length > 0) return { grade: "wrong", differences: [...wanted, ...show("Made", made)] };
  if (!packet) return { grade: "wrong", differences: [...wanted, "No handoff could be sent and accepted."] };
  const words = packet.reply || packet.missing.join("; ") || packet.summary;
  return {
    grade: isUnusable(packet, trial) ? "wrong" : "asked",
    differences: [...wanted, `No call: ${words}`],
  };
}

/** A model is held to the tool's schema, which the recorded agent may have broken. */
function canBeMade({ name, args }: Call, { effects }: Workflow): boolean {
  const schema = effects.get(name)?.schema;
  if (!schema) return true;
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const named = Object.keys(z.toJSONSchema(schema).properties ?? {});
  if (named.length > 0 && given.some(([key]) => !named.includes(key))) return false;
  return [args, Object.fromEntries(given)].some((each) => schema.safeParse(each).success);
}

/** A proposal has had its defaults filled in, and names a draft where the recording has its text. */
function asProposed({ name, args }: Call, { effects }: Workflow): JsonObject {
  const effect = effects.get(name);
  return { ...args, ...effect?.schema.safeParse(args).data, ...(effect?.draft && { [effect.draft]: null }) };
}

function isUnusable({ failure }: ReturnPacket, { responder }: Trial): boolean {
  // A role that is still reading when its rounds are up has asked for more, if it was given only one.
  if (failure === "role_error") return !responder.isBatch;
  return failure === "model_failure" || failure === "model_refusal";
}
