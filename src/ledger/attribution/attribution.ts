import { STARTED_OTHERWISE } from "../../contracts/effect.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { FailureType } from "../../contracts/return-packet.js";
import type { Time } from "../../contracts/time.js";
import { readable } from "../events.js";
import { type RoleHandoff, type StaffHandoff, toStaff } from "../replay/handoff-account.js";
import { type Run, runsIn } from "../replay/runs.js";
import { tell } from "../replay/story.js";
import type { Cause } from "./causes.js";

/** Where a run first went wrong, and why. */
export interface Attribution {
  turn: number;
  /** How the run ended. One that is `done` got there by rework. */
  status: Run["status"];
  cause: Cause;
  /** The first bad handoff. `null` if the fault lay outside any, as in routing, or none can be found. */
  handoffId: string | null;
  /** Who was handed the work, a role or `staff`. For an unclear question, whoever asked it. */
  role: string | null;
  /** The event at which the fault showed, and that event in words. */
  sequence: number;
  at: Time;
  evidence: string;
}

interface Fault {
  cause: Cause;
  event: LedgerEvent;
  handoff?: RoleHandoff | StaffHandoff;
}

/** A failure whose cause is `null` is no fault, since the role was right to stop. */
const CAUSE_OF: Record<FailureType, Cause | null> = {
  wrong_role: "wrong_delegation",
  not_authorised: "wrong_delegation",
  missing_information: "missing_fact",
  broken_contract: "broken_contract",
  tool_failure: "tool_or_model",
  model_failure: "tool_or_model",
  model_refusal: "tool_or_model",
  model_setup: "tool_or_model",
  role_error: "workflow_error",
  stale_handoff: "unknown",
  over_budget: "unknown",
  needs_judgement: null,
  effects_unsettled: null,
};

/** The highest rating of clarity that still means unclear. */
const UNCLEAR = 2;

/** One attribution for each run of a session that failed or was reworked. */
export function attributionsIn(events: readonly LedgerEvent[], runs = runsIn(events)): Attribution[] {
  return runs.flatMap((run) => attribute(run) ?? []);
}

export function attribute(run: Run): Attribution | undefined {
  const began = ({ handoff, event }: Fault) => (handoff ?? event).sequence;
  const faults = run.events.flatMap((event) => faultAt(event, run) ?? []);
  const [first] = faults.toSorted((a, b) => began(a) - began(b));
  if (!first) return undefined;
  const { cause, event, handoff } = first;
  return {
    turn: run.turn,
    status: run.status,
    cause,
    handoffId: handoff?.id ?? null,
    role: (cause === "unclear_escalation" ? handoff?.from : handoff?.to) ?? null,
    sequence: event.sequence,
    at: event.at,
    evidence: evidenceOf(first),
  };
}

function evidenceOf({ cause, event }: Fault): string {
  if (cause !== "unclear_escalation" || event.type !== "decision.made") return tell(event);
  return `The question was rated ${event.payload.decision.clarity} of 5 for clarity. ${tell(event)}`;
}

function faultAt(event: LedgerEvent, run: Run): Fault | undefined {
  const handoff = run.handoffs.find(({ id }) => id === event.handoffId);
  const fault = (cause: Cause | null | false) => (cause ? { cause, event, handoff } : undefined);
  if (event.type === "turn.ended") return fault(event.stateAfter === "failed" && "unknown");
  if (event.payload === null) return fault(event.type === "review.failed" && "broken_contract");

  switch (event.type) {
    case "intake.read":
      return fault(event.payload.failure !== null && "tool_or_model");
    case "route.failed":
      return fault(event.payload.usage.length > 0 ? "tool_or_model" : "workflow_error");
    case "setback.routed":
      return fault(handoff?.receiver === "role" ? causeOfSetback(handoff) : CAUSE_OF[event.payload.failure]);
    case "escalation.raised": {
      // A spent budget stops a run with no failure of any handoff.
      const { reason, failure } = event.payload.escalation;
      return reason === "stuck" && failure === null ? { cause: "unknown", event } : undefined;
    }
    case "effect.settled": {
      const { id, status, outcome } = event.payload.effect;
      if (status !== "failed") return fault(status === "in_doubt" && "tool_or_model");
      // An effect that was in doubt has an earlier fault. Any other fails before it runs.
      const cause = outcome === STARTED_OTHERWISE ? "unknown" : "precondition";
      return { cause, event, handoff: editOf(id, run) ?? handoff };
    }
    case "decision.made":
      if ((event.payload.decision.clarity ?? 5) <= UNCLEAR) return fault("unclear_escalation");
      return handoff?.receiver === "staff" ? overruled(event, handoff, run) : undefined;
    default:
      return undefined;
  }
}

function causeOfSetback({ setback, returned }: RoleHandoff): Cause | null {
  // No packet can carry what only the user knows.
  if (!setback || setback.remedy === "ask_user") return null;
  // If a role lacks something or gives up after a tool has failed, the fault is the tool's.
  const isVague = setback.failure === "missing_information" || setback.failure === "role_error";
  if (isVague && returned?.reads.some(({ error }) => error !== null)) return "tool_or_model";
  return CAUSE_OF[setback.failure];
}

/** Staff who take over from a proposal redo the work of the handoff that made it. */
function overruled(event: LedgerEvent, { escalation, decided }: StaffHandoff, run: Run): Fault | undefined {
  if (escalation?.reason !== "approval" || decided?.decision.type !== "take_over") return undefined;
  const proposal = readable(run.events, "effect.proposed").find(
    ({ payload }) => payload.effect.id === escalation.effect?.id,
  );
  const handoff = run.handoffs.find(({ id }) => id === proposal?.handoffId);
  const { next } = decided.decision;
  return { cause: next && next !== handoff?.to ? "wrong_delegation" : "unknown", event, handoff };
}

/** The handoff in which staff changed an effect's arguments, which are then no longer the role's. */
function editOf(effectId: string, { handoffs }: Run): StaffHandoff | undefined {
  return toStaff(handoffs).find(
    ({ escalation, decided }) => escalation?.effect?.id === effectId && decided?.decision.type === "edit",
  );
}
