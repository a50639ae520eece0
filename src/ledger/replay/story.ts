import { DECISIONS } from "../../contracts/decision.js";
import type { Fact } from "../../contracts/fact.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { detailsOf } from "../decision-fields.js";
import { bearingOf, interimInWords, words } from "./wording.js";

const count = (number: number, thing: string) => `${number} ${thing}${number === 1 ? "" : "s"}`;
const keysOf = (facts: readonly Fact[]) => [...new Set(facts.map((fact) => fact.key))].join(", ");
const callOf = ({ name, args }: { name: string; args: object }) => `${name} ${JSON.stringify(args)}`;
const sentences = (...parts: (string | false | null | undefined)[]) =>
  parts.flatMap((part) => (part ? part.replace(/(?<![.?!。？！…"])$/, ".") : [])).join(" ");

/** One event in plain words, from the event alone. */
export function tell(event: LedgerEvent): string {
  const { type, actor, payload } = event;
  if (payload === null) return `${actor}: ${event.type} (erased).`;

  switch (type) {
    case "turn.started":
      return `Turn ${payload.turn} of ${payload.workflow} (version ${payload.workflowVersion}) starts.`;
    case "intake.read":
      return sentences(
        `Intake read ${count(payload.messages, "message")} into ${count(payload.facts.length, "fact")} and ${count(payload.artifacts, "artifact")}`,
        payload.failure && `Its model failed: ${payload.failure}`,
      );
    case "route.chosen":
      return sentences(
        `Routing by ${payload.by} chose ${payload.roles.join(" and ") || "to end the turn"}`,
        payload.why,
      );
    case "route.failed":
      return sentences(`Routing failed: ${payload.why}`);
    case "handoff.sent": {
      const { handoffFrom, handoffTo, trigger, goal, why, facts, doneWhen, returnContract, continues, kind } =
        payload.envelope;
      if (continues) {
        const sender = kind === "human_to_agent" ? `, sent by ${handoffFrom}` : "";
        return sentences(
          `${handoffTo} went on from the packet of ${continues}${sender}${trigger === "first_try" ? "" : ` (${words(trigger)})`}`,
          `Why: ${why}`,
          `Appended ${count(payload.appended?.length ?? 0, "message")}, which made ${payload.contextTokens} tokens of packet and tail, of a history of ${payload.historyTokens}`,
        );
      }
      return sentences(
        `${handoffFrom} handed off to ${handoffTo} (${words(trigger)}): ${goal}`,
        `Why: ${why}`,
        `Sent ${payload.contextTokens} tokens of a history of ${payload.historyTokens}${facts.length > 0 ? `, with ${keysOf(facts)}` : ""}`,
        `Expected: ${doneWhen.join(" ") || returnContract}`,
      );
    }
    case "handoff.acked":
      return `${actor} accepted the handoff.`;
    case "handoff.refused":
      return sentences(
        `${actor} refused it, on the check "${words(payload.check)}": ${payload.missing.join(", ")}`,
      );
    case "handoff.returned": {
      const { outcome, failure, summary, result, missing, goal } = payload.packet;
      const interim = interimInWords(payload);
      return sentences(
        `${actor} ${interim ?? `returned ${words(failure ?? outcome)}`}`,
        !(interim && summary === goal) && summary,
        result !== null && `Result: ${JSON.stringify(result)}`,
        payload.facts.length > 0 && `Learnt: ${keysOf(payload.facts)}`,
        missing.length > 0 && `Lacks: ${missing.join(", ")}`,
        payload.reads.length > 0 &&
          `Read: ${payload.reads.map(({ name, error }) => (error ? `${name} (failed)` : name)).join(", ")}`,
      );
    }
    case "review.passed":
      return sentences("Review passed it", payload.facts.length > 0 && `Learnt: ${keysOf(payload.facts)}`);
    case "review.failed":
      return sentences(`Review failed it: ${payload.problems.join("; ")}`);
    case "setback.routed":
      return sentences(
        `${payload.role}: ${words(payload.failure)}, so ${words(payload.remedy)}`,
        `Cause: ${payload.why}`,
      );
    case "effect.proposed":
      return `${actor} proposed ${callOf(payload.effect)}.`;
    case "effect.settled": {
      const { status, outcome, approvedBy, restsOn } = payload.effect;
      return sentences(
        `${callOf(payload.effect)} ${status === "failed" ? "has" : "is"} ${words(status)}${approvedBy ? `, approved by ${approvedBy}` : ""}`,
        restsOn.draft && `Its text is version ${restsOn.draft.version} of the draft ${restsOn.draft.id}`,
        outcome && `Outcome: ${outcome}`,
      );
    }
    case "confirmation.asked":
      return `The user was asked to confirm ${payload.effects.map(callOf).join(" and ")}.`;
    case "confirmation.answered":
      return `The user ${JSON.stringify(payload.context)} ${payload.confirmed ? "confirmed" : "declined"} ${callOf(payload.effect)}, saying ${JSON.stringify(payload.words)}.`;
    case "escalation.raised":
      return sentences(
        `${payload.escalation.envelope.handoffFrom} asked staff (${payload.escalation.id}): ${payload.escalation.question}`,
      );
    case "escalation.claimed":
      return `${actor} claimed ${payload.escalationId}.`;
    case "escalation.released":
      return `${actor} released their claim on ${payload.escalationId}.`;
    case "decision.refused":
      return sentences(`${actor} was refused on ${payload.decision.escalationId}: ${payload.why}`);
    case "escalation.withdrawn":
      return sentences(`${payload.escalationId} was withdrawn: ${payload.why}`);
    case "decision.made": {
      const { decision, changes, resumesAt } = payload;
      return sentences(
        `${actor} ${DECISIONS[decision.type].pastTense} ${decision.escalationId}`,
        ...bearingOf(payload),
        decision.type === "answer" && decision.text,
        decision.type === "answer" &&
          decision.happened !== undefined &&
          `It ${decision.happened ? "took" : "did not take"} hold`,
        ...detailsOf(decision).map((detail) => `With ${detail}`),
        decision.reason && `Reason: ${decision.reason}`,
        ...changes.map(
          ({ what, from, to }) => `Changed ${what} from ${JSON.stringify(from)} to ${JSON.stringify(to)}`,
        ),
        payload.approval !== "first" && `The run resumed at ${resumesAt}`,
      );
    }
    case "turn.ended":
      return sentences(
        `The turn ended (${payload.status})`,
        payload.why,
        `The user was told: ${JSON.stringify(payload.reply)}`,
      );
    case "session.cancelled":
      return "The session was cancelled.";
    case "session.forgotten":
      return "The session's content was erased.";
  }
}
