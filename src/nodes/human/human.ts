import { END, interrupt } from "@langchain/langgraph";
import { z } from "zod";
import { attaching } from "../../contracts/attachment.js";
import { type Decision, Resume } from "../../contracts/decision.js";
import { digest } from "../../contracts/digest.js";
import { describeIssues, messageOf } from "../../contracts/errors.js";
import type { Escalation } from "../../contracts/escalation.js";
import { TrustedResume } from "../../contracts/request.js";
import { effectById } from "../../contracts/session.js";
import { exactArguments } from "../effects.js";
import { answersWaiting } from "../resuming.js";
import { after, inOrder, type NodeResult, record, type Step } from "../step.js";
import { decide, exceedsAuthority, faultIn } from "./decide.js";
import { editedArguments, tryEdit } from "./edit.js";
import { decisionFrom, FrontEndAnswer, fingerprintOf, frontEndRequest } from "./front-ends.js";
import { followUp, lapsesIn, lapseThatVoids } from "./lapses.js";

const Answer = z.union([Resume, FrontEndAnswer]);
type Answer = z.infer<typeof Answer> | TrustedResume;

/** Pauses on all that is pending, and takes one decision, claim, message or expiry. */
export async function human(step: Step): Promise<NodeResult> {
  const answer = latestAnswer(step);
  const resume = understand(answer, step);
  if (typeof resume === "string") return { update: { turn: { refusal: resume } }, goto: "human" };
  // Only the runtime can vouch for who is answering. Under any other host, the name is merely asserted.
  const trusted: TrustedResume = isTrusted(answer)
    ? answer
    : { type: "vouched", resume, identity: "asserted" };
  const { progress, turn } = step.session;
  const taken = {
    progress: { ...(trusted.request && { lastRequest: trusted.request.id }) },
    ...(turn.refusal && { turn: { refusal: null } }),
  };
  const { update, goto } = await take(after(step, taken), trusted);
  const isSpent = !("type" in answer) && !update.turn?.refusal;
  const spent = isSpent && { progress: { spentAnswers: [...progress.spentAnswers, fingerprintOf(answer)] } };
  // A cancelled session waits only to hear of its effects in doubt.
  const ifCancelled = update.pending?.length === 0 ? END : "human";
  const isCancelled = step.session.ledger.phase === "cancelled";
  return { update: inOrder(step, taken, update, spent), goto: isCancelled ? ifCancelled : goto };
}

async function take(
  step: Step,
  { resume, request, identity, approver, refusal, attachments }: TrustedResume,
): Promise<NodeResult> {
  const { session, workflow } = step;
  if (resume.type === "message") {
    const { text, sentAt } = resume;
    return {
      update: {
        messages: [{ role: "user", text, sentAt, requestId: request?.id, ...attaching(attachments) }],
      },
      goto: "intake",
    };
  }

  // What was stored in time counts as in time, however long it waited for a runner.
  const lapses = await lapsesIn(session, step, request?.receivedAt ?? step.now);
  const asked = resume.type !== "expiry" && session.pending.find(({ id }) => id === resume.escalationId);
  if (!asked || lapseThatVoids(asked, lapses)) return followUp(step, lapses);

  const by = { handoffId: asked.envelope.handoffId, actor: resume.by };
  if (resume.type === "claim") {
    const type = resume.release ? "escalation.released" : "escalation.claimed";
    return { update: record(type, { escalationId: asked.id, identity, request }, by), goto: "human" };
  }
  const why =
    refusal ??
    exceedsAuthority(resume, approver, asked, workflow) ??
    (await whyImpossible(resume, asked, step));
  if (!why) return decide(step, resume, asked, { identity, approver, request });
  const refused = record("decision.refused", { decision: resume, identity, approver, why, request }, by);
  return { update: { ...refused, turn: { refusal: why } }, goto: "human" };
}

/** Why a decision that is well formed cannot be carried out, or nothing if it can. */
async function whyImpossible(decision: Decision, asked: Escalation, step: Step): Promise<string | undefined> {
  const effect = asked.reason === "approval" && effectById(step.session, asked.effect?.id);
  const claim = effect && (await step.claims.find(effect.id));
  if (!effect || !claim)
    return tryEdit(decision, asked, step).catch(
      (error) => `the edit could not be checked: ${messageOf(error)}`,
    );

  // Only a fork of the paused thread can find that what it waits on has been started.
  const edited = decision.type === "edit" && editedArguments(decision, asked, step.workflow).args;
  const args = decision.type === "approve" ? exactArguments(effect, step) : edited;
  if (args && digest(args) === claim.argsDigest) return undefined;
  return `${effect.name} was already started on another branch of this thread, under another decision. Only that decision can be given here, and nothing will run again`;
}

/** In a fork of a pause that was answered, LangGraph replays the old answer first. The fork's own is the last. */
function latestAnswer(step: Step): Answer {
  for (let left = answersWaiting(step); left > 1; left -= 1) pause(step);
  return pause(step);
}

/**
 * A schema refuses a program's bad answer, which fails that run and is not kept. A front end would show only a thread
 * in error, so its answer is let in, and the question is asked again with the reason.
 */
function pause(step: Step): Answer {
  const { session, underRuntime } = step;
  const responseSchema = (underRuntime ? TrustedResume.or(Answer) : Answer).superRefine((answer, context) => {
    const understood = "type" in answer && understand(answer, step);
    if (typeof understood === "string") context.addIssue(understood);
  });
  const { pending, turn } = session;
  const request = { pending, ...(turn.refusal && { refusal: turn.refusal }), ...frontEndRequest(session) };
  return interrupt(request, { responseSchema });
}

function isTrusted(answer: Answer): answer is TrustedResume {
  return "type" in answer && answer.type === "vouched";
}

/** What an answer asks for, or why that cannot be done. */
function understand(answer: Answer, step: Step): Resume | string {
  if (isTrusted(answer)) return understand(answer.resume, step);
  const given = "type" in answer ? answer : decisionFrom(answer, step.session);
  if (typeof given === "string") return given;
  const { data: resume, error } = Resume.safeParse(given);
  if (error) return describeIssues(error);
  return ("escalationId" in resume && faultIn(resume, step.session, step.workflow)) || resume;
}
