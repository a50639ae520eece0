import { z } from "zod";
import { messageOf, parseInput } from "../contracts/errors.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { type Attribution, attribute } from "../ledger/attribution/attribution.js";
import { Cause } from "../ledger/attribution/causes.js";
import { type FactUse, factUseIn, type RoleFact } from "../ledger/attribution/fact-use.js";
import { runsIn } from "../ledger/replay/runs.js";
import { groupBy } from "../packets/group-by.js";
import { type VisibleWorkflows, workflowsInView } from "./metrics.js";
import { refreshStaleTallies, type TallyStorage } from "./tally.js";

export const FailuresQuery = z.object({
  workflow: z.string().optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(1000).default(20),
});
export type FailuresQuery = z.input<typeof FailuresQuery>;

export type Failure = Attribution & FactUse & { sessionId: string; workflow: string };

/** A fact of one role, and in how many of the runs it came up. */
export type RecurringFact = RoleFact & { workflow: string; runs: number };

export interface Failures {
  /** Failed or reworked runs, the latest first. */
  failures: Failure[];
  causes: Record<Cause, number>;
  /** Over all of those runs, the commonest first: what was lacking, and what was carried and never cited. */
  lacking: RecurringFact[];
  neverCited: RecurringFact[];
}

/** Reviews the latest runs that went wrong, but for those of forgotten sessions. */
export async function readFailures(
  storage: TallyStorage,
  given: FailuresQuery & VisibleWorkflows = {},
): Promise<Failures> {
  const { limit } = parseInput(FailuresQuery, given, "The query");
  await refreshStaleTallies(storage);

  const found: Failure[] = [];
  for (const { id, workflow } of await storage.tallies.failed({ workflows: workflowsInView(given), limit })) {
    found.push(...failuresIn(id, workflow, await storage.ledger.read(id)).reverse());
  }
  const failures = found.sort((a, b) => Date.parse(b.at) - Date.parse(a.at)).slice(0, limit);
  const causes = Cause.options.map((cause) => [
    cause,
    failures.filter((each) => each.cause === cause).length,
  ]);
  const cited = new Set(recurring(failures, "cited").map(keyOf));
  return {
    failures,
    causes: Object.fromEntries(causes),
    lacking: recurring(failures, "lacking"),
    neverCited: recurring(failures, "uncited").filter((fact) => !cited.has(keyOf(fact))),
  };
}

/** An altered payload may have any shape, and one such session must not cost the review of all the rest. */
function failuresIn(sessionId: string, workflow: string, events: readonly LedgerEvent[]): Failure[] {
  try {
    return runsIn(events).flatMap((run) => {
      const attribution = attribute(run);
      return attribution ? { sessionId, workflow, ...attribution, ...factUseIn(run) } : [];
    });
  } catch (error) {
    process.emitWarning(`Session ${sessionId} is left out of the failures (${messageOf(error)}). Audit it.`);
    return [];
  }
}

const keyOf = ({ workflow, role, fact }: Omit<RecurringFact, "runs">) =>
  JSON.stringify([workflow, role, fact]);

function recurring(failures: readonly Failure[], use: keyof FactUse): RecurringFact[] {
  const facts = failures.flatMap((each) => each[use].map((fact) => ({ workflow: each.workflow, ...fact })));
  return [...groupBy(facts, keyOf).values()]
    .flatMap(([first, ...rest]) => (first ? { ...first, runs: rest.length + 1 } : []))
    .sort((a, b) => b.runs - a.runs);
}
