import type { Approver, Identity } from "../../contracts/approver.js";
import { DECISIONS } from "../../contracts/decision.js";
import type { Effect, EffectStatus, Risk } from "../../contracts/effect.js";
import type { JsonObject } from "../../contracts/json.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Time } from "../../contracts/time.js";
import { readable } from "../events.js";
import {
  type Decided,
  type RaisedPrivilege,
  type RefusedDecision,
  type StaffHandoff,
  toRoles,
  toStaff,
} from "./handoff-account.js";
import { handoffsIn } from "./handoffs.js";

export interface Responsible {
  /** A role is responsible only for an effect that needs nobody's approval. */
  kind: "staff" | "user" | "role";
  name: string;
  /** These say how a member of staff was identified, and under what authority they decided. */
  identity: Identity | null;
  approver: Approver | null;
}

/** What the ledger says of one effect. */
export interface EffectAccount {
  id: string;
  name: string;
  /** The handoff in which it was proposed, and that handoff's role. */
  handoffId: string;
  role: string;
  proposedAt: Time;
  settledAt: Time | null;
  /** The arguments as they last stood, after any edit. A draft is its text if staff were shown that, and else its name. */
  args: JsonObject;
  gate: Effect["gate"];
  /** The risk is known only if staff were asked. */
  risk: Risk | null;
  status: EffectStatus;
  outcome: string | null;
  /** Who let it run or refused it, or `null` if nobody has. */
  responsible: Responsible | null;
  /** Each approval in order, if two were needed. One is void if what it approved was edited or asked afresh. */
  approvals?: (Responsible & { isVoid: boolean })[];
  /** Each decision that departed from the proposal: an edit, a rejection, a take-over, or a ruling on a doubt. */
  overrides: Decided[];
  refusals: RefusedDecision[];
  raisedPrivilege: RaisedPrivilege | null;
  /** These parts may have stood in an erased payload, so an empty one does not mean that nothing happened. */
  unknown: Record<"status" | "responsible" | "overrides" | "raisedPrivilege", boolean>;
}

/** One account for each effect in a session's ledger, but for those whose proposals have been erased. */
export function effectsIn(events: readonly LedgerEvent[], handoffs = handoffsIn(events)): EffectAccount[] {
  const settlements = readable(events, "effect.settled");
  const confirmations = readable(events, "confirmation.answered").map(({ payload }) => payload);
  const erased = events.filter(({ payload }) => payload === null);
  const erasedAfter = (place: number, type: LedgerEvent["type"]) =>
    erased.some((event) => event.type === type && event.sequence > place);

  return readable(events, "effect.proposed").map(({ at, sequence, payload: { effect } }) => {
    const { id, name, handoffId, role, gate } = effect;
    const settled = settlements.findLast(({ payload }) => payload.effect.id === id);
    const questions = toStaff(handoffs).filter(({ escalation }) => escalation?.effect?.id === id);
    const decisions = questions.flatMap(({ decided }) => decided ?? []);
    const rulings = questions.flatMap(
      (each) => (each.escalation?.reason === "approval" && each.decided) || [],
    );
    const ruling = rulings.at(-1);
    const confirmation = confirmations.find((each) => each.effect.id === id);
    const isApproved = confirmation?.confirmed || (ruling && approves(ruling) && ruling.approval !== "first");
    const edit = Object.fromEntries(
      rulings.flatMap(({ changes, decision }) =>
        decision.type === "edit" ? changes.map(({ what, to }) => [what, to]) : [],
      ),
    );
    const responsible = responsibleFor(effect, ruling, confirmation !== undefined);
    const isFinal = settled !== undefined && settled.payload.effect.status !== "in_doubt";
    const origin = toRoles(handoffs).find((handoff) => handoff.id === handoffId);
    // An erased question, confirmation or settlement no longer says which effect it was about.
    const lostDecision =
      erasedAfter(sequence, "escalation.raised") ||
      questions.some(({ outcome, decided }) => outcome === "decided" && !decided);
    const lostRuling = !responsible && (lostDecision || erasedAfter(sequence, "confirmation.answered"));
    const lostGrant = origin?.sent?.envelope.kind === "human_to_agent" && erasedAfter(0, "decision.made");
    return {
      id,
      name,
      handoffId,
      role,
      proposedAt: at,
      settledAt: settled?.at ?? null,
      args: {
        ...(settled?.payload.effect.args ?? { ...effect.args, ...edit }),
        ...(!lostDecision && draftIn(questions[0], edit)),
      },
      gate,
      risk: questions[0]?.escalation?.effect?.risk ?? null,
      status: settled?.payload.effect.status ?? (isApproved ? "approved" : effect.status),
      outcome: settled?.payload.effect.outcome ?? null,
      responsible,
      ...(rulings.some(({ approval }) => approval) && { approvals: approvalsAmong(rulings) }),
      overrides: decisions.filter(departsFromProposal),
      refusals: questions.flatMap(({ refusals }) => refusals),
      raisedPrivilege: origin?.raisedPrivilege ?? null,
      unknown: {
        status: !isFinal && (lostRuling || erasedAfter(settled?.sequence ?? sequence, "effect.settled")),
        responsible: lostRuling,
        overrides: lostDecision,
        raisedPrivilege: !origin?.raisedPrivilege && (!origin?.sent || lostGrant),
      },
    };
  });
}

/** Leaves out each effect that was withdrawn and then proposed anew, since the later one says how that ended. */
export function withoutReplaced(effects: readonly EffectAccount[]): EffectAccount[] {
  return effects.filter(
    ({ name, status }, index) =>
      status !== "withdrawn" || !effects.slice(index + 1).some((later) => later.name === name),
  );
}

const approves = ({ decision }: Decided) => DECISIONS[decision.type].effect === "approved";

function departsFromProposal(decided: Decided): boolean {
  return !approves(decided) || decided.decision.type === "edit" || decided.changes.length > 0;
}

/** An effect holds only its draft's name. The text is in the question, or in the edit that changed it. */
function draftIn(question: StaffHandoff | undefined, edit: JsonObject): JsonObject {
  const draft = question?.escalation?.effect?.arguments.find(({ basis }) => basis === "draft");
  if (!draft) return {};
  return { [draft.name]: edit[draft.name] ?? draft.value };
}

function approvalsAmong(rulings: readonly Decided[]) {
  return rulings.filter(approves).map((each, index, all) => {
    const next = all[index + 1];
    return { ...asResponsible(each), isVoid: next !== undefined && next.approval !== "second" };
  });
}

function asResponsible({ by, identity, approver }: Decided): Responsible {
  return { kind: "staff", name: by, identity, approver: approver ?? null };
}

function responsibleFor(effect: Effect, ruling: Decided | undefined, byUser: boolean): Responsible | null {
  if (ruling) return asResponsible(ruling);
  if (byUser) return { kind: "user", name: "the user", identity: null, approver: null };
  return effect.gate === "none" ? { kind: "role", name: effect.role, identity: null, approver: null } : null;
}
