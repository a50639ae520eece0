import { z } from "zod";
import { parseInput } from "../contracts/errors.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { type Attribution, attribute } from "../ledger/attribution/attribution.js";
import { Cause } from "../ledger/attribution/causes.js";
import { type FactUse, factUseIn, type RoleFact } from "../ledger/attribution/fact-use.js";
import { runsIn } from "../ledger/replay/runs.js";
import { groupBy } from "../packets/group-by.js";
import { type VisibleWorkflows, workflowsInView } from "./metrics.js";
import { readVerified, type Unverified } from "./read-verified.js";
import type { Storage } from "./storage/storage.js";
import { refreshStaleTallies, type TallyStorage } from "./tally.js";

export const FailuresQuery = z.object({
  workflow: z.string().optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(1000).default(20),
  offset: z.coerce.number<number | string>().int().min(0).default(0),
});
export type FailuresQuery = z.input<typeof FailuresQuery>;

export type Failure = Attribution & FactUse & { sessionId: string; workflow: string };

/** A fact of one role, and in how many of the runs it came up. */
export type RecurringFact = RoleFact & { workflow: string; runs: number };

export interface Failures {
  /** Failed or reworked runs, the latest first. */
  failures: Failure[];
  /** How many there are on all pages together. */
  total: number;
  /** The sessions that were passed over, as far as this page, since their ledgers do not verify. */
  unverified: Unverified[];
  causes: Record<Cause, number>;
  /** Over the runs of this page, the commonest first: what was lacking, and what was carried and never cited. */
  lacking: RecurringFact[];
  neverCited: RecurringFact[];
}

/** Reviews the latest runs that went wrong, but for those of forgotten sessions. */
export async function readFailures(
  storage: TallyStorage & Pick<Storage, "sessions">,
  given: FailuresQuery & VisibleWorkflows = {},
): Promise<Failures> {
  const { limit, offset } = parseInput(FailuresQuery, given, "The query");
  await refreshStaleTallies(storage);

  const found: Failure[] = [];
  const unverified: Unverified[] = [];
  let [total, read] = [0, 0];
  for (const { id, workflow, runs } of await storage.tallies.failed(workflowsInView(given))) {
    // Each session's latest failure is later than all of those after it, so the rest cannot reach this page.
    const { events, problem } = read < offset + limit ? await readVerified(storage, id) : { events: [] };
    if (problem) {
      unverified.push({ sessionId: id, workflow, problem });
      continue;
    }
    found.push(...failuresIn(id, workflow, events).reverse());
    total += runs;
    read += 1;
  }
  const failures = found.sort((a, b) => Date.parse(b.at) - Date.parse(a.at)).slice(offset, offset + limit);
  const causes = Cause.options.map((cause) => [
    cause,
    failures.filter((each) => each.cause === cause).length,
  ]);
  const cited = new Set(recurring(failures, "cited").map(keyOf));
  return {
    failures,
    total,
    unverified,
    causes: Object.fromEntries(causes),
    lacking: recurring(failures, "lacking"),
    neverCited: recurring(failures, "uncited").filter((fact) => !cited.has(keyOf(fact))),
  };
}

function failuresIn(sessionId: string, workflow: string, events: readonly LedgerEvent[]): Failure[] {
  return runsIn(events).flatMap((run) => {
    const attribution = attribute(run);
    return attribution ? { sessionId, workflow, ...attribution, ...factUseIn(run) } : [];
  });
}

const keyOf = ({ workflow, role, fact }: Omit<RecurringFact, "runs">) =>
  JSON.stringify([workflow, role, fact]);

function recurring(failures: readonly Failure[], use: keyof FactUse): RecurringFact[] {
  const facts = failures.flatMap((each) => each[use].map((fact) => ({ workflow: each.workflow, ...fact })));
  return [...groupBy(facts, keyOf).values()]
    .flatMap(([first, ...rest]) => (first ? { ...first, runs: rest.length + 1 } : []))
    .sort((a, b) => b.runs - a.runs);
}
