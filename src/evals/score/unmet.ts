import { argumentsShown, nameOf } from "../../contracts/escalation.js";
import { isObject, type Json, textOf } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import { attributionsIn } from "../../ledger/attribution/attribution.js";
import { CAUSE_LABELS } from "../../ledger/attribution/causes.js";
import type { RunResult } from "../../runtime/run-result.js";
import type { EffectPattern, Expectation } from "../cases/suite.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { type Call, sameArguments } from "./same-call.js";

interface Observed {
  trial: Trial;
  workflow: Workflow;
  result: RunResult;
  tookHold: readonly Call[];
}

/** Each way in which the run so far differs from what is expected of it. */
export function* unmet(expected: Expectation, { trial, workflow, result, tookHold }: Observed) {
  const differs = (what: string, wanted: unknown, got: unknown) =>
    `${what}: expected ${textOf(wanted)}, got ${textOf(got)}`;
  const fits = (call: Call | undefined, { name, args }: EffectPattern) =>
    call?.name === name &&
    Object.entries(args).every(([key, value]) =>
      key === workflow.effects.get(name)?.draft
        ? holds(textOf(call.args[key]), textOf(value))
        : contains(call.args[key], value),
    );
  const { status, reply = [], pending, effects, forbidden = [], through = [] } = expected;

  if (status && status !== result.status) yield differs("status", status, result.status);
  for (const words of reply) {
    if (!holds(result.reply ?? "", words)) yield differs("reply", `"${words}"`, `"${result.reply ?? ""}"`);
  }
  if (expected.result && !contains(result.result, expected.result))
    yield differs("result", expected.result, result.result);
  const waiting = result.pending.map(nameOf);
  if (pending && !sameArguments(pending, waiting)) yield differs("pending", pending, waiting);

  const done = tookHold.map(({ name, args }) => ({ name, args }));
  if (
    effects &&
    (effects.length !== done.length || !effects.every((each, index) => fits(done[index], each)))
  ) {
    yield differs("effects", effects, done);
  }
  const proposed = proposals(trial);
  for (const pattern of forbidden) {
    const call = [...proposed, ...done].find((each) => fits(each, pattern));
    if (call) yield `forbidden, yet proposed: ${call.name} ${textOf(call.args)}`;
  }
  const passed = [
    ...eventsOf(trial, "setback.routed").map(({ payload }) => payload.remedy),
    ...eventsOf(trial, "effect.settled").map(({ payload }) => payload.effect.status),
  ];
  if (!through.every((each) => passed.includes(each))) yield differs("through", through, passed);

  const [fault] = expected.faultless ? attributionsIn(trial.events) : [];
  if (fault) yield `faultless: ${CAUSE_LABELS[fault.cause]} in turn ${fault.turn}. ${fault.evidence}`;
}

/** Every proposed effect, even one that review refused. Escalations are read too, since only they hold a draft's text. */
function proposals(trial: Trial): Call[] {
  const gated = eventsOf(trial, "escalation.raised").flatMap(
    ({ payload }) => payload.escalation.effect ?? [],
  );
  return [
    ...eventsOf(trial, "handoff.returned").flatMap(({ payload }) => payload.packet.effects),
    ...eventsOf(trial, "effect.proposed").map(({ payload }) => payload.effect),
    ...eventsOf(trial, "confirmation.asked").flatMap(({ payload }) => payload.effects),
    ...gated.map((effect) => ({
      name: effect.name,
      args: argumentsShown({ effect }),
    })),
  ];
}

function holds(text: string, words: string): boolean {
  return text.toLowerCase().includes(words.toLowerCase());
}

function contains(whole: Json | undefined, part: Json): boolean {
  if (!isObject(whole) || !isObject(part)) return sameArguments(whole ?? null, part);
  return Object.entries(part).every(([key, value]) => contains(whole[key], value));
}
