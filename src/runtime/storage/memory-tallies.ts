import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { addUp } from "../../ledger/metrics/counts.js";
import type { Tally } from "../../ledger/metrics/tally.js";
import type { Tallies } from "./tally-table.js";

/** Tallies beside the sessions and the ledgers of `memoryStorage`, each by the session's id. */
export function memoryTallies(
  sessions: ReadonlyMap<string, { workflow: string }>,
  ledgers: ReadonlyMap<string, readonly LedgerEvent[]>,
): Tallies {
  const tallies = new Map<string, Tally & { events: number }>();
  const counted = (id: string) => tallies.get(id)?.events ?? 0;
  const all = () =>
    [...tallies].map(([id, tally]) => ({ id, workflow: sessions.get(id)?.workflow ?? "", ...tally }));

  return {
    async save(id, events, tally) {
      if (counted(id) < events) tallies.set(id, { ...tally, events });
    },
    async seal(id, events) {
      tallies.set(id, { rows: tallies.get(id)?.rows ?? [], failedAt: null, events });
    },
    stale: async () => [...sessions.keys()].filter((id) => (ledgers.get(id)?.length ?? 0) > counted(id)),
    rows: async ({ since, until }) =>
      all()
        .flatMap(({ workflow, rows }) => rows.map((row) => ({ ...row, workflow })))
        .filter(({ day }) => day >= (since ?? day) && day <= (until ?? day)),
    failed: async (workflows) =>
      all()
        .filter(({ workflow, failedAt }) => failedAt && (workflows?.includes(workflow) ?? true))
        .sort((a, b) => Date.parse(b.failedAt ?? "") - Date.parse(a.failedAt ?? ""))
        .map(({ id, workflow, rows }) => ({ id, workflow, runs: addUp(rows).failures })),
  };
}
