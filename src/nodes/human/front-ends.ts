import { z } from "zod";
import { DECISIONS, Decision, type DecisionType } from "../../contracts/decision.js";
import { digest } from "../../contracts/digest.js";
import { describeIssues } from "../../contracts/errors.js";
import { argumentsShown, type Escalation, nameOf } from "../../contracts/escalation.js";
import { type Json, JsonObject, textOf } from "../../contracts/json.js";
import type { Session } from "../../contracts/session.js";
import { ownFieldsOf, readOwnFields } from "../../ledger/decision-fields.js";

const ChatUiAnswer = z.object({
  decisions: z.tuple([
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("approve") }),
      z.object({ type: z.literal("edit"), edited_action: z.object({ name: z.string(), args: JsonObject }) }),
      z.object({ type: z.literal("reject"), message: z.string().nullish() }),
    ]),
  ]),
});

const InboxAction = z.object({ action: z.string(), args: JsonObject });
const InboxAnswer = z.tuple([
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("accept"), args: InboxAction.nullish() }),
    z.object({ type: z.literal("edit"), args: InboxAction }),
    z.object({ type: z.literal("response"), args: z.string() }),
    z.object({ type: z.literal("ignore") }),
  ]),
]);

/** What agent-chat-ui and agent-inbox resume with. Neither says who answers, or to which question. */
export const FrontEndAnswer = z.union([ChatUiAnswer, InboxAnswer]);
export type FrontEndAnswer = z.infer<typeof FrontEndAnswer>;

/**
 * The oldest question, in the shape that both render. A bare "approve" names no question, and may come from a
 * stale page or a second click. So any question but a session's first is approved through its form, whose title
 * holds its id.
 */
export function frontEndRequest({ pending: [escalation], progress, turn }: Session) {
  if (!escalation) return {};
  const isFirst = progress.escalations === 1;
  const name = isFirst ? nameOf(escalation) : `${nameOf(escalation)} ${escalation.id}`;
  const args = formOf(escalation);
  const offered = escalation.options.filter(
    (option) => option === "reject" || (option === "approve" && isFirst),
  );
  return {
    action_requests: [{ name, args, arguments: args, description: describe(escalation, turn.refusal) }],
    review_configs: [{ action_name: name, allowed_decisions: [...offered, "edit"] }],
  };
}

/** The decision that an answer stands for, or why it stands for none. */
export function decisionFrom(
  answer: FrontEndAnswer,
  { pending: [escalation], progress }: Session,
): Decision | string {
  if (!escalation) return "nothing is waiting for a decision";
  const { by, rejects, reason, form } = read(answer);
  if (progress.spentAnswers.includes(fingerprintOf(answer))) {
    return "this same answer has settled an earlier question. Submit this question's form, or give another reason";
  }

  const decided = { escalationId: escalation.id, by };
  if (rejects) return { ...decided, type: "reject", ...(reason?.trim() && { reason }) };
  const title = nameOf(escalation);
  const isThisOne =
    form?.name === `${title} ${escalation.id}` ||
    (progress.escalations === 1 && (form?.name ?? title) === title);
  if (!isThisOne) return `this answer may be meant for another question. Submit the form of ${escalation.id}`;

  const shown = formOf(escalation);
  const changed = Object.entries(form?.args ?? {}).filter(
    ([key, value]) => textOf(value) !== textOf(shown[key]),
  );
  if (changed.length === 0) return { ...decided, type: "approve" };
  const chosen = addedKinds(escalation).find((type) => changed.some(([key]) => blanksOf(type).includes(key)));
  if (chosen) return fromBlanks(chosen, changed, decided);
  if (escalation.reason === "approval")
    return { ...decided, type: "edit", args: Object.fromEntries(changed) };

  const words = textOf(changed[0]?.[1]).trim();
  if (escalation.reason !== "in_doubt") return { ...decided, type: "answer", text: words };
  return { ...decided, type: "answer", happened: z.stringbool().safeParse(words).data };
}

export function fingerprintOf(answer: FrontEndAnswer): string {
  return digest(answer).slice(0, 16);
}

interface Reading {
  by: string;
  rejects?: boolean;
  reason?: string | null;
  form?: { name: string; args: JsonObject } | null;
}

function read(answer: FrontEndAnswer): Reading {
  if ("decisions" in answer) {
    const [given] = answer.decisions;
    const by = "agent-chat-ui";
    if (given.type === "reject") return { by, rejects: true, reason: given.message };
    return { by, form: given.type === "edit" ? given.edited_action : null };
  }
  const [given] = answer;
  const by = "agent-inbox";
  if (given.type === "ignore") return { by, rejects: true, reason: "Ignored." };
  if (given.type === "response") return { by, rejects: true, reason: given.args };
  return { by, form: given.args && { name: given.args.action, args: given.args.args } };
}

function formOf(escalation: Escalation): JsonObject {
  const { reason, effect } = escalation;
  const blanks = Object.fromEntries(
    addedKinds(escalation)
      .flatMap(blanksOf)
      .map((key) => [key, ""]),
  );
  if (reason === "in_doubt") return { happened: "", ...blanks };
  return { ...(effect ? argumentsShown({ effect }) : { answer: "" }), ...blanks };
}

/** The front ends' buttons and the plain form stand for these, but for `take_over`, which needs the console. */
const MAPPED_BY_HAND: DecisionType[] = ["approve", "edit", "reject", "answer", "take_over"];

function addedKinds({ options }: Escalation): DecisionType[] {
  return options.filter((type) => !MAPPED_BY_HAND.includes(type));
}

/** A front end cannot be given another button, so any other kind is chosen by filling in its blanks in the form. */
function blanksOf(type: DecisionType): string[] {
  return [...ownFieldsOf(type).map(({ name }) => name), "reason"].map((name) => `${type}.${name}`);
}

function fromBlanks(type: DecisionType, changed: [string, Json][], decided: object): Decision | string {
  const stray = changed.find(([key]) => !blanksOf(type).includes(key));
  if (stray) return `${type} cannot also change ${stray[0]}. Fill in the blanks of one decision only`;
  const typed = Object.fromEntries(changed.map(([key, value]) => [key.slice(type.length + 1), value]));
  const { data, error } = Decision.safeParse({ ...readOwnFields(type, typed), ...decided, type });
  return error ? `that is no valid ${type} (${describeIssues(error)})` : data;
}

/** Both render Markdown. Indented as a code block, a customer's words stay text. */
function describe(escalation: Escalation, refusal?: string | null): string {
  const { question, effect, envelope, recommendation } = escalation;
  const parts = [
    refusal && `Nothing was decided: ${refusal}.`,
    question,
    effect?.arguments.map(({ name, basis }) => `${name}: ${basis}`).join(", "),
    envelope.context,
    envelope.openRisks.map((risk) => `Risk: ${risk}`).join("\n"),
    recommendation,
    ...addedKinds(escalation).map(
      (type) => `Or fill in ${blanksOf(type).join(", ")}: ${DECISIONS[type].about}`,
    ),
  ];
  return parts.filter(Boolean).join("\n\n").replace(/^/gm, "    ");
}
