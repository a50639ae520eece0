import { interrupt } from "@langchain/langgraph";
import { z } from "zod";
import { attaching } from "../../contracts/attachment.js";
import { Resume } from "../../contracts/decision.js";
import { describeIssues } from "../../contracts/errors.js";
import { TrustedResume } from "../../contracts/request.js";
import { after, merge, type NodeResult, record, type Step } from "../step.js";
import { decide, exceedsAuthority, faultIn } from "./decide.js";
import { decisionFrom, FrontEndAnswer, fingerprintOf, frontEndRequest } from "./front-ends.js";
import { followUp, lapsesIn, lapseThatVoids } from "./lapses.js";

const Answer = z.union([Resume, FrontEndAnswer]);
type Answer = z.infer<typeof Answer> | TrustedResume;

/** Pauses on all that is pending, and takes one decision, claim, message or expiry. */
export async function human(step: Step): Promise<NodeResult> {
  const answer = pause(step);
  const resume = Resume.parse(understand(answer, step));
  // Only the runtime can vouch for who is answering. Under any other host, the name is merely asserted.
  const trusted: TrustedResume = isTrusted(answer)
    ? answer
    : { type: "vouched", resume, identity: "asserted" };
  const { spentAnswers } = step.session.progress;
  const taken = {
    progress: {
      ...(trusted.request && { lastRequest: trusted.request.id }),
      ...(!("type" in answer) && { spentAnswers: [...spentAnswers, fingerprintOf(answer)] }),
    },
  };
  const { update, goto } = await take(after(step, taken), trusted);
  return { update: merge(taken, update), goto };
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
  if (resume.type === "claim")
    return {
      update: record("escalation.claimed", { escalationId: asked.id, identity, request }, by),
      goto: "human",
    };
  const why = approver && (refusal ?? exceedsAuthority(resume, approver, asked, workflow));
  if (!why) return decide(step, resume, asked, { identity, approver, request });
  return {
    update: record("decision.refused", { decision: resume, identity, approver, why, request }, by),
    goto: "human",
  };
}

/** A resume value is replayed for ever, so throwing on a bad one would wedge the session. A schema refuses it. */
function pause(step: Step): Answer {
  const { session, underRuntime } = step;
  const responseSchema = (underRuntime ? TrustedResume.or(Answer) : Answer).superRefine((answer, context) => {
    const understood = understand(answer, step);
    if (typeof understood === "string") context.addIssue(understood);
  });
  return interrupt({ pending: session.pending, ...frontEndRequest(session) }, { responseSchema });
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
