import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { FailureType } from "../../contracts/return-packet.js";
import type { Time } from "../../contracts/time.js";
import { groupBy } from "../../packets/group-by.js";
import { type Attribution, attributionsIn } from "../attribution/attribution.js";
import { msBetween } from "../events.js";
import { type RoleHandoff, type StaffHandoff, toStaff } from "../replay/handoff-account.js";
import { type Run, runsIn } from "../replay/runs.js";
import { addUp, type Counts } from "./counts.js";
import { type TaskAccount, tasksIn } from "./tasks.js";

/** Raise this on any change to how a ledger is counted, and stored tallies are made afresh. */
export const TALLY_REVISION = 7;

/** The least size of each band of packets, in tokens. */
export const SIZE_BANDS = [0, 125, 250, 500, 1000, 2000, 4000];

/** A role that stops for one of these goes on later, and so no work is done twice. */
export const WAITS: FailureType[] = ["missing_information", "needs_judgement", "effects_unsettled"];

export interface TallyRow extends Counts {
  /** In UTC, such as `2026-03-01`. */
  day: string;
  /** `null` for what belongs to a whole run. */
  role: string | null;
  /** One of `SIZE_BANDS`, for what belongs to a packet. */
  size: number | null;
}

/** A session's counts. They hold no content, so they may be kept when the session is forgotten. */
export interface Tally {
  rows: TallyRow[];
  /** When a run of it last went wrong. */
  failedAt: Time | null;
}

/** Counts a ledger. What has been erased is left out, as is the outcome of what has not ended. */
export function tallyOf(events: readonly LedgerEvent[]): Tally {
  const runs = runsIn(events);
  const failures = attributionsIn(events, runs);
  const questions = runs.flatMap(({ handoffs }) => toStaff(handoffs));
  const repeated = new Set(questions.map(({ repeats }) => repeats));
  const rows = [
    ...tasksIn(runs).flatMap(countTask),
    ...questions.filter(({ erased }) => !erased).map((each) => countQuestion(each, repeated.has(each.id))),
    ...countRequests(events),
    ...countUsage(events, runs),
    ...runs.filter(({ status }) => status !== "open").map(countRun),
    ...failures.map(countFailure),
  ];
  const alike = groupBy(rows, ({ day, role, size }) => JSON.stringify([day, role, size]));
  return {
    rows: [...alike.values()].map((group) => ({ ...(group[0] as TallyRow), ...addUp(group) })),
    failedAt: failures.at(-1)?.at ?? null,
  };
}

function row(at: Time, role: string | null, counts: Counts, size: number | null = null): TallyRow {
  return { day: at.slice(0, 10), role, size, ...counts };
}

/** A task as a whole is counted with its first try. */
function countTask({ tries, outcome, doneAt }: TaskAccount): TallyRow[] {
  const setback = tries.find((each) => each.setback && each.setback.remedy !== "ask_user")?.endedAt;
  const whole: Counts = {
    tasks: Number(outcome !== "open"),
    tasksPassed: Number(outcome === "passed"),
    ...(setback && doneAt && { recoveries: 1, recoveryMs: msBetween(setback, doneAt) }),
  };
  return tries.map((handoff, index) => {
    const packetTokens = handoff.sent?.contextTokens ?? 0;
    const counts = {
      handoffs: 1,
      packetTokens,
      ...(handoff.endedAt && countEnding(handoff, index < tries.length - 1)),
      ...(index === 0 && whole),
    };
    const size = SIZE_BANDS.findLast((least) => packetTokens >= least);
    return row(handoff.sentAt, handoff.to, counts, size);
  });
}

function countEnding(handoff: RoleHandoff, wasTriedAgain: boolean): Counts {
  const { sentAt, acceptedAt, outcome, refusal, setback } = handoff;
  return {
    ended: 1,
    ...(acceptedAt && { accepted: 1, acceptMs: msBetween(sentAt, acceptedAt) }),
    complete: Number(refusal?.check !== "context_complete"),
    passed: Number(outcome === "passed"),
    reworked: Number(wasTriedAgain && setback !== null && !WAITS.includes(setback.failure)),
    clarified: Number(setback?.failure === "missing_information"),
    authorityChecks: 1,
    mismatches: Number(refusal?.check === "authority_valid" || setback?.failure === "not_authorised"),
  };
}

function countQuestion(question: StaffHandoff, wasAskedAgain: boolean): TallyRow {
  const { from, askedAt, acceptedAt, refusals, decided } = question;
  const authority = { authorityChecks: refusals.length + (decided ? 1 : 0), mismatches: refusals.length };
  // A question that is asked again counts once, at the last time that it was asked.
  if (wasAskedAgain) return row(askedAt, from, authority);
  const rating = decided?.decision.clarity;
  return row(askedAt, from, {
    ...authority,
    questions: 1,
    ...(acceptedAt && { claimed: 1, claimMs: msBetween(askedAt, acceptedAt) }),
    ...(decided && { decided: 1, decideMs: msBetween(askedAt, decided.at) }),
    ...(rating && { rated: 1, rating }),
  });
}

function countRequests(events: readonly LedgerEvent[]): TallyRow[] {
  return events.flatMap(({ at, payload }) => {
    const request = payload && "request" in payload && payload.request;
    return request ? row(at, null, { requests: 1, queueMs: msBetween(request.receivedAt, at) }) : [];
  });
}

/** A call counts for the role whose handoff it served, review included. Intake and routing serve the whole run. */
function countUsage(events: readonly LedgerEvent[], runs: readonly Run[]): TallyRow[] {
  const handoffs = runs.flatMap((run) => run.handoffs);
  const roles = new Map(handoffs.map((each) => [each.id, each.receiver === "staff" ? null : each.to]));
  return events.flatMap(({ at, handoffId, payload }) => {
    const usage = payload && "usage" in payload ? payload.usage : [];
    const role = roles.get(handoffId ?? "") ?? null;
    return usage.map(({ calls, inputTokens, outputTokens, cachedTokens, cacheWriteTokens, estimated }) =>
      row(at, role, {
        modelCalls: calls,
        inputTokens,
        outputTokens,
        ...(!estimated && { reportedTokens: inputTokens, cachedTokens, cacheWriteTokens }),
      }),
    );
  });
}

function countRun({ startedAt, status }: Run): TallyRow {
  return row(startedAt, null, { runs: 1, runsDone: Number(status === "done") });
}

function countFailure({ at, role, cause }: Attribution): TallyRow {
  return row(at, role, { failures: 1, attributed: Number(cause !== "unknown"), [cause]: 1 });
}
