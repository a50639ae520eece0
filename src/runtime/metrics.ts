import { z } from "zod";
import { parseInput } from "../contracts/errors.js";
import { type Breakdown, breakDown } from "../ledger/metrics/breakdown.js";
import { Period } from "../ledger/metrics/periods.js";
import { Day, daysInOrder } from "./queries.js";
import { refreshStaleTallies, type TallyStorage } from "./tally.js";

export const MetricsQuery = z
  .object({
    workflow: z.string().optional(),
    role: z.string().optional(),
    /** Days in UTC, both included. */
    since: Day.optional(),
    until: Day.optional(),
    period: Period.default("week"),
  })
  .check(daysInOrder);
export type MetricsQuery = z.input<typeof MetricsQuery>;

/** The workflows that the reader may see. It is no part of a query's schema, so no request can widen it. */
export interface VisibleWorkflows {
  workflows?: readonly string[];
}

export type Metrics = Breakdown & { query: z.output<typeof MetricsQuery> };

export async function readMetrics(
  storage: TallyStorage,
  given: MetricsQuery & VisibleWorkflows = {},
): Promise<Metrics> {
  const query = parseInput(MetricsQuery, given, "The query");
  const workflows = workflowsInView(given);
  await refreshStaleTallies(storage);
  const rows = (await storage.tallies.rows(query)).filter(
    ({ workflow, role }) => (workflows?.includes(workflow) ?? true) && role === (query.role ?? role),
  );
  return { query, ...breakDown(rows, query.period) };
}

/** The workflows that were asked for and may be seen, or `undefined` for all. */
export function workflowsInView({ workflow, workflows }: VisibleWorkflows & { workflow?: string }) {
  if (workflow === undefined) return workflows && [...workflows];
  return workflows?.includes(workflow) === false ? [] : [workflow];
}
