import { DECISIONS } from "../../contracts/decision.js";
import type { EffectStatus } from "../../contracts/effect.js";
import { partiesTo } from "../../contracts/escalation.js";
import type { Workflow } from "../../contracts/workflow.js";
import { WAITS } from "../../ledger/metrics/tally.js";
import type { EffectAccount } from "../../ledger/replay/effects.js";
import {
  type HandoffAccount,
  type RoleHandoff,
  type StaffHandoff,
  toStaff,
} from "../../ledger/replay/handoff-account.js";
import type { Run } from "../../ledger/replay/runs.js";
import { words } from "../../ledger/replay/wording.js";
import { pastTenseOf } from "./decision.js";
import { effectLabel } from "./labels.js";
import { type Content, stateTag, type Tone, tag, toneOf } from "./parts.js";
import { capitalised } from "./text.js";

// Green means that an effect took hold. That a run or a step came to its end says nothing of how, so it is never green.

export interface Outcome {
  tone: Tone;
  text: string;
}

type Effect = Pick<EffectAccount, "name" | "status">;

export const EFFECT_STATUSES: Record<EffectStatus, string> = {
  pending: "awaits approval",
  approved: "approved, yet to run",
  done: "done",
  rejected: "rejected",
  withdrawn: "did not run",
  failed: "failed",
  in_doubt: "in doubt",
};

function effectOutcome({ name, status }: Effect, workflow?: Workflow): Outcome {
  const tone = status === "withdrawn" ? "warn" : toneOf(status);
  return { tone, text: `${effectLabel(name, workflow)} ${EFFECT_STATUSES[status]}` };
}

/** Where a session or a run stands, and what became of its effects. Those that ended alike share a tag. */
export function outcomeTags(status: string, effects: readonly Effect[], workflow?: Workflow): Content {
  const outcomes = new Map(
    effects.map((effect) => effectOutcome(effect, workflow)).map(({ text, tone }) => [text, tone]),
  );
  return [
    status === "done" ? tag("plain", "Ended") : stateTag(status),
    [...outcomes].map(([text, tone]) => [" ", tag(tone, text)]),
  ];
}

export function handoffOutcome(
  handoff: HandoffAccount,
  run: Run,
  effects: readonly EffectAccount[],
  workflow?: Workflow,
): Outcome {
  const outcome =
    handoff.receiver === "role"
      ? ofRole(handoff, run, effects, workflow)
      : ofStaff(handoff, effects, workflow);
  return outcome ?? { tone: toneOf(handoff.outcome), text: capitalised(words(handoff.outcome)) };
}

const wentWrong = ({ status }: Effect) =>
  status === "rejected" || status === "failed" || status === "in_doubt";

function ofRole(
  handoff: RoleHandoff,
  run: Run,
  effects: readonly EffectAccount[],
  workflow?: Workflow,
): Outcome | undefined {
  const { id, to, sequence, outcome, setback, returned } = handoff;
  if (setback) {
    const { failure } = setback;
    return { tone: WAITS.includes(failure) ? "warn" : "bad", text: capitalised(words(failure)) };
  }
  if (outcome !== "passed") return undefined;
  const stopped = effects.find((effect) => effect.handoffId === id && wentWrong(effect));
  if (stopped) return effectOutcome(stopped, workflow);
  const isSide = toStaff(run.handoffs).some(
    (question) =>
      question.escalation &&
      partiesTo(question.escalation).some(({ role }) => role === to) &&
      run.handoffs.findLast((each) => each.to === to && each.sequence < question.sequence)?.sequence ===
        sequence,
  );
  if (isSide) return { tone: "warn", text: "In conflict" };
  if (returned?.reads.some(({ error }) => error)) return { tone: "warn", text: "A tool failed" };
  return { tone: "plain", text: "Answered" };
}

function ofStaff(
  { decided, escalation }: StaffHandoff,
  effects: readonly EffectAccount[],
  workflow?: Workflow,
): Outcome | undefined {
  if (!decided) return undefined;
  const { decision } = decided;
  const text = capitalised(pastTenseOf(decision, escalation));
  if (DECISIONS[decision.type].effect === "rejected") return { tone: "bad", text };
  const effect = effects.find(({ id }) => id === escalation?.effect?.id);
  if (!effect) return { tone: "plain", text };
  const result = effectOutcome(effect, workflow);
  return { tone: result.tone, text: effect.status === "done" ? text : `${text}; ${result.text}` };
}
