import { html } from "hono/html";
import { type Approver, beyondAuthority } from "../../contracts/approver.js";
import type { Risk } from "../../contracts/effect.js";
import { amountShown, type Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { type Content, tag, time } from "./parts.js";
import { roughly } from "./text.js";

export const REASONS: Record<Escalation["reason"], string> = {
  approval: "Approval",
  conflict: "Conflict",
  stuck: "Stuck",
  in_doubt: "In doubt",
};

export const RISKS: Record<Risk, string> = {
  money: "Money",
  outside_send: "Sends outside",
  promise: "Promise",
  record_write: "Writes a record",
  privilege: "Raises privilege",
  harmless: "Harmless",
};

const SOON_MS = 4 * 3_600_000;

export function kindTags({ reason, effect }: Escalation): Content {
  return html`${tag(reason === "approval" ? "info" : "warn", REASONS[reason])}
  ${effect && tag("plain", RISKS[effect.risk])}
  ${reason === "approval" && effect?.twoApprovers && tag("info", effect.firstApprover ? `Second approval, after ${effect.firstApprover}` : "Needs two approvers")}`;
}

export function limitTag({ reason, effect }: Escalation, workflow: string, approver: Approver): Content {
  const amount = amountShown({ effect });
  if (reason !== "approval" || !beyondAuthority(approver, { workflow, amount })) return null;
  return tag("warn", Number.isNaN(amount) ? "May be over your limit" : "Over your limit");
}

/** A question's workflow, the role that proposed its effect, and its age. */
export function origin(
  { reason, envelope }: Escalation,
  workflow: string,
  raisedAt: string,
  now: Date,
): Content {
  const from = reason === "approval" && `from ${envelope.handoffFrom} · `;
  return html`<span>${workflow} · ${from}${time(raisedAt, `${roughly(raisedAt, now)} ago`)}</span>`;
}

/** A session that used the stand-in is tagged, so that its rules never pass for a language model. */
export function standInTag(events: readonly LedgerEvent[]): Content {
  const usage = events.flatMap(({ payload }) => (payload && "usage" in payload ? payload.usage : []));
  return usage.some(({ model }) => model === "stand-in") && tag("plain", "Stand-in model");
}

/** A question that was asked again is overdue by the first deadline that it missed. */
export function deadlineTag({ overdueSince, envelope }: Escalation, now: Date): Content {
  const due = overdueSince ?? envelope.ackRequiredBefore;
  if (!due) return null;
  const left = Date.parse(due) - now.getTime();
  if (left <= 0) return tag("bad", time(due, `Overdue by ${roughly(due, now)}`));
  return tag(left < SOON_MS ? "warn" : "plain", time(due, `Due in ${roughly(due, now)}`));
}
