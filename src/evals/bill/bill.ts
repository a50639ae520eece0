import { InputError } from "../../contracts/errors.js";
import type { Conversation } from "../../formats/conversation.js";
import { groupBy } from "../../packets/group-by.js";
import { toolsSeenIn } from "../cases/recorded-calls.js";
import { type Prices, RELATIVE_PRICES } from "../run/prices.js";
import { billSession, type Figures, figuresOf, type PlayedSession, runningBill } from "./figures.js";
import type { CheckedCall } from "./needed-values.js";
import { onBaton, type RoleSettings } from "./on-baton.js";
import { ADJUSTMENTS, type Recording, recordingOf } from "./recording.js";
import { sessionsOf } from "./sessions.js";

export interface BillSettings extends RoleSettings {
  /** For each number, the logs are played once, with so many conversations to a session. */
  join: readonly number[];
  /** At most so many conversations are played for each `join`, but always one session. */
  limit?: number;
  prices?: Prices;
}

/** The conversations that one thing is true of. */
export interface Remark {
  reason: string;
  ids: string[];
}

export interface Bill {
  logs: string;
  conversations: number;
  settings: BillSettings;
  /** Of every `bill`: money, or with no prices, input tokens at the full price. */
  unit: "money" | "tokens";
  byJoin: (Figures & { join: number })[];
  /** All the sessions that were played, in bands of turns. */
  byLength: (Figures & { fromTurns: number; toTurns: number })[];
  byTurn: ReturnType<typeof runningBill>;
  missing: (CheckedCall & { join: number })[];
  skipped: Remark[];
  adjusted: Remark[];
}

/** Told how many sessions of a `join` have been played. */
export type OnProgress = (progress: { join: number; done: number; wanted: number }) => void;

/** Prices are for a million tokens, so at these a bill comes out in input tokens. */
const IN_TOKENS: Prices = {
  input: 1e6,
  cached: RELATIVE_PRICES.cached * 1e6,
  output: RELATIVE_PRICES.output * 1e6,
};

/** The end of the plot should not rest on one unusual session, where there are more. */
const FEWEST_PLOTTED = 3;

/** What conversations cost as they were recorded, and what they would cost on Baton. No model is called. */
export async function billOf(
  conversations: readonly Conversation[],
  logs: string,
  settings: BillSettings,
  onProgress?: OnProgress,
): Promise<Bill> {
  const { writes, prices } = settings;
  if (prices?.input === 0)
    throw new InputError("--prices needs a price above 0 for input, or there is no bill to compare.");
  const toolsSeen = toolsSeenIn(conversations)([]);
  const all = conversations.map((each) => recordingOf(each, toolsSeen));
  checkWrites(writes, all, logs);
  const { played, skips, used } = await playAll(all, settings, onProgress);

  const skipped = [...groupBy(skips, ({ reason }) => reason)].map(([reason, some]) => ({
    reason,
    ids: some.map(({ id }) => id),
  }));
  if (played.length === 0) {
    const reasons = skipped.map(({ reason, ids }) => `${reason} (${ids.length}).`);
    throw new InputError(`Nothing in ${logs} can be played. ${reasons.join(" ")}`);
  }
  const byJoin = [...groupBy(played, ({ join }) => join)].map(([join, some]) => ({
    join,
    ...figuresOf(some, writes),
  }));
  return {
    logs,
    conversations: conversations.length,
    settings,
    unit: prices ? "money" : "tokens",
    byJoin,
    byLength: byLength(played, writes),
    byTurn: runningBill(played, Math.min(FEWEST_PLOTTED, ...byJoin.map(({ sessions }) => sessions))),
    missing: played.flatMap(({ join, calls }) =>
      calls.filter(({ missing }) => missing.length > 0).map((call) => ({ join, ...call })),
    ),
    skipped,
    adjusted: adjustmentsTo(used),
  };
}

/** Plays the recordings once for each `join`. What Baton cannot follow is billed on neither side. */
async function playAll(all: readonly Recording[], settings: BillSettings, onProgress?: OnProgress) {
  const { prices, limit = Number.POSITIVE_INFINITY } = settings;
  const skips = all
    .filter(({ turns }) => turns.length === 0)
    .map(({ id }) => ({ id, reason: "No message of a user's has an answer" }));
  const playable = new Set(all.filter(({ turns }) => turns.length > 0));
  const played: PlayedSession[] = [];
  const used = new Set<Recording>();

  for (const join of settings.join) {
    const waiting = new Set(playable);
    for (let done = 0; ; ) {
      const { sessions, leftOver } = sessionsOf([...waiting], join);
      const possible = done + sessions.length;
      const wanted = Math.min(possible, Math.max(1, Math.floor(limit / join)));
      onProgress?.({ join, done, wanted });
      // Logs are often sorted by source or by date, so a limited run takes its sessions evenly spaced.
      const session = done < wanted && sessions[Math.floor((done * possible) / wanted) - done];
      if (!session) {
        const reason = `At --join ${join}, too few with the same source and tools were left to fill a session`;
        skips.push(...leftOver.map(({ id }) => ({ id, reason })));
        break;
      }

      const outcome = await onBaton(session, settings);
      if (Array.isArray(outcome)) {
        played.push(billSession(session, outcome, prices ?? IN_TOKENS));
        for (const recording of session.recordings) {
          waiting.delete(recording);
          used.add(recording);
        }
        done++;
      } else {
        // Only the conversation that Baton could not follow is lost. Another takes its place in the session.
        skips.push({ id: outcome.recording.id, reason: outcome.reason });
        waiting.delete(outcome.recording);
        playable.delete(outcome.recording);
      }
    }
  }
  return { played, skips, used: [...used] };
}

function checkWrites(writes: readonly string[], recordings: readonly Recording[], logs: string): void {
  const known = new Set(recordings.flatMap(({ tools }) => tools.map(({ name }) => name)));
  const unknown = writes.filter((name) => !known.has(name));
  if (unknown.length === 0) return;
  const names = [...known].sort().join(", ") || "none";
  throw new InputError(`${logs} has no tool named ${unknown.join(" or ")}. Its tools are: ${names}.`);
}

/** The bands are 1 to 4 turns, 5 to 8, 9 to 16, and so on. */
function byLength(played: readonly PlayedSession[], writes: readonly string[]): Bill["byLength"] {
  const first = 4;
  const bands = groupBy(played, ({ turns }) => Math.max(first, 2 ** Math.ceil(Math.log2(turns.length))));
  return [...bands]
    .sort(([a], [b]) => a - b)
    .map(([toTurns, some]) => ({
      fromTurns: toTurns === first ? 1 : toTurns / 2 + 1,
      toTurns,
      ...figuresOf(some, writes),
    }));
}

function adjustmentsTo(recordings: readonly Recording[]): Remark[] {
  const made = recordings.flatMap(({ id, adjustments }) => [...adjustments].map((kind) => ({ id, kind })));
  return [...groupBy(made, ({ kind }) => kind)].map(([kind, some]) => ({
    reason: ADJUSTMENTS[kind],
    ids: some.map(({ id }) => id),
  }));
}
