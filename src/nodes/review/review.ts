import { refTo } from "../../contracts/artifact.js";
import { attaching, attachmentsOf } from "../../contracts/attachment.js";
import { sameValue } from "../../contracts/digest.js";
import type { AckCheck } from "../../contracts/envelope.js";
import type { FailureType, Proposal } from "../../contracts/return-packet.js";
import type { Update } from "../../contracts/session.js";
import { provedBy } from "../../contracts/sign-in.js";
import { totalTokens } from "../../contracts/usage.js";
import { words } from "../../ledger/replay/wording.js";
import { admit } from "../../packets/facts.js";
import { whyUnconfirmed } from "../../packets/tool-facts.js";
import { dropUnworkable, effectsBeingRead } from "../confirmation.js";
import { runsOnOtherBranches } from "../forks.js";
import { catchUpOnFacts } from "../intake/read-by-model.js";
import { type Sent, sentIn } from "../role/role.js";
import {
  after,
  inOrder,
  inOrderAsync,
  keep,
  type NodeResult,
  readContext,
  record,
  type Step,
  spend,
} from "../step.js";
import { updateHolder } from "../tail/holder.js";
import { spellOut } from "../tail/messages.js";
import { accept } from "./accept.js";
import { compareBranches, conflictsIn } from "./conflicts.js";
import { findProblems } from "./find-problems.js";
import { type Handoff, handoffOf } from "./handoff.js";
import { propose, takeBack } from "./propose.js";
import { fail, lookForSupplement } from "./setback.js";

const FAILURE_OF_REFUSAL: Record<AckCheck, FailureType> = {
  context_complete: "missing_information",
  authority_valid: "stale_handoff",
  effects_frozen: "effects_unsettled",
  resume_policy_understood: "stale_handoff",
};

/** Joins the branches. It checks every return, keeps the good ones, and marks the rest for the controller. */
export async function review(start: Step): Promise<NodeResult> {
  const reading = proposesAnew(start) ? await catchUpOnFacts(start) : {};
  const step = after(start, reading);
  const allSent = sentIn(step.session);
  const handoffs = allSent.flatMap((sent) => handoffOf(step, sent) ?? []);
  const proposed = handoffs.flatMap(({ packet }) => packet.effects.map(({ name }) => name));
  const otherRuns = await runsOnOtherBranches(proposed, step);
  const passedIn = ({ session }: Step) =>
    handoffs.filter(({ task }) =>
      session.tasks.some((each) => each.handoffId === task.handoffId && each.status.is !== "failed"),
    );

  const update = await inOrderAsync(
    start,
    reading,
    // Routing has yet to hear of the effects that a role called in the course of its task.
    { turn: { after: handoffs.some(({ task }) => task.hasCalledEffects) ? "effect" : "return" } },
    ...allSent.flatMap((sent) => {
      const handoff = handoffs.find((each) => each.sent === sent);
      return handoff ? [receive(handoff), judge(handoff)] : failUnanswered(sent);
    }),
    ...allSent.map(lookForSupplement),
    // Conflicts come first, so that whoever approves a branch's effect is told that the branches disagree.
    (judged) => {
      const passed = passedIn(judged);
      const conflicts = conflictsIn(judged, passed);
      return inOrder(
        judged,
        compareBranches(passed),
        ...passed.map((each) => propose(each, conflicts, otherRuns)),
      );
    },
    ...handoffs
      .filter(({ delivery }) => delivery.builtFrom === "calls")
      .map(({ envelope }) => dropUnworkable(envelope.handoffId)),
    allSent.length === 1 && handoffs[0] && updateHolder(handoffs[0]),
    { deliveries: [] },
  );
  return { update, goto: "controller" };
}

/** A proposal rests on facts, so they have to be read first. A call that only repeats what was shown does not. */
function proposesAnew({ session }: Step): boolean {
  const isShown = ({ name, args }: Proposal) =>
    effectsBeingRead(session).some((effect) => effect.name === name && sameValue(effect.args, args));
  return session.deliveries.some(({ packet }) => packet && !packet.effects.every(isShown));
}

/** Fails a handoff that its role refused, or never took up. */
const failUnanswered =
  ({ envelope }: Sent) =>
  (step: Step): Update => {
    const { session, workflow } = step;
    const { handoffId, handoffTo: actor } = envelope;
    const delivery = session.deliveries.findLast((each) => each.handoffId === handoffId);
    if (!delivery || delivery.ack.accepted)
      return fail(envelope, "stale_handoff", `${actor} never answered`)(step);

    const { check, missing } = delivery.ack;
    const causes = missing.flatMap((key) => whyUnconfirmed(key, workflow.facts, session.artifacts) ?? []);
    const detail = [`refused at ack, on the check "${words(check)}": ${missing.join(", ")}`, ...causes];
    return inOrder(
      step,
      record("handoff.refused", { at: delivery.ackedAt, check, missing }, { handoffId, actor }),
      fail(
        envelope,
        FAILURE_OF_REFUSAL[check],
        detail.join("; "),
        check === "context_complete" ? { missing } : {},
      ),
    );
  };

/** Records what came back. Tool results are kept whatever becomes of the task, as is what an unfinished one found. */
const receive = (handoff: Handoff) => (step: Step) => {
  const { envelope, delivery, packet, toolResults, findings } = handoff;
  const { ackedAt: at, reads, usage, corrections } = delivery;
  const by = { handoffId: envelope.handoffId, actor: envelope.handoffTo };
  const kept = inOrder(
    step,
    keep(step, toolResults),
    signIn(toolResults),
    packet.outcome !== "done" && learn(findings),
  );
  const rounds = delivery.rounds?.map((each) => spellOut(each, { ...step.session, artifacts: toolResults }));
  return inOrder(
    step,
    kept,
    spend("tokens", totalTokens(usage)),
    record("handoff.acked", { at }, by),
    record(
      "handoff.returned",
      {
        packet,
        reads,
        facts: kept.facts ?? [],
        usage,
        corrections,
        ...attaching(attachmentsOf(toolResults)),
        ...(rounds?.length && { rounds }),
      },
      by,
    ),
  );
};

/** The first proof stands, whatever a branch beside it has found. */
const signIn = (results: Handoff["toolResults"]) => (step: Step) => {
  const proved = Object.assign({}, ...results.map((result) => provedBy(result, step.workflow)));
  if (Object.keys(proved).length === 0) return {};
  return inOrder(step, { signedIn: { ...proved, ...step.session.signedIn } }, readContext);
};

const learn = (findings: Handoff["findings"]) => (step: Step) => ({
  facts: admit(step.session.facts, findings),
});

const judge = (handoff: Handoff) => async (step: Step) => {
  const { packet, envelope, toolResults, findings } = handoff;
  const { handoffId } = envelope;
  if (packet.outcome !== "done") {
    const { missing, reply: question, next, summary } = packet;
    const failure =
      packet.failure ?? (packet.outcome === "needs_input" ? "missing_information" : "role_error");
    const detail = summary || missing.join("; ") || (question ?? "");
    return inOrder(step, takeBack(handoff, []), fail(envelope, failure, detail, { missing, question, next }));
  }

  const { problems, failure, usage } = await findProblems(step, handoff);
  const spent = spend("tokens", totalTokens(usage));
  if (problems.length > 0) {
    const event = record("review.failed", { problems, usage }, { handoffId });
    return inOrder(step, spent, event, takeBack(handoff, []), fail(envelope, failure, problems.join("; ")));
  }
  const accepted = inOrder(step, spent, learn(findings), accept(handoff));
  const artifacts = [...toolResults, ...(accepted.artifacts ?? [])].map(refTo);
  return inOrder(
    step,
    accepted,
    record("review.passed", { facts: accepted.facts ?? [], artifacts, usage }, { handoffId }),
  );
};
