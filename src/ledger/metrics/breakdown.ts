import { groupBy } from "../../packets/group-by.js";
import type { Cause } from "../attribution/causes.js";
import { addUp, type Counts, causesIn } from "./counts.js";
import { type GrowthWarning, growthWarnings } from "./growth.js";
import { METRIC_NAMES, METRICS, type MetricName, measure } from "./metrics.js";
import { type Period, periodOf, periodsBetween } from "./periods.js";
import { SIZE_BANDS, type TallyRow } from "./tally.js";

export type WorkflowRow = TallyRow & { workflow: string };

export interface Figures {
  /** Runs that have ended, handoffs to roles, and questions to staff. */
  runs: number;
  handoffs: number;
  questions: number;
  /** `null` is no data. */
  values: Record<MetricName, number | null>;
  /** How many observations each value rests on. */
  samples: Record<MetricName, number>;
  /** Failed or reworked runs, by cause. */
  causes: Record<Cause, number>;
}

export interface Breakdown {
  totals: Figures;
  byWorkflow: (Figures & { workflow: string })[];
  byRole: (Figures & { workflow: string; role: string })[];
  /** By each period's first day, from the first with data to the last, with no gaps. */
  byPeriod: (Figures & { start: string })[];
  /** By the size of the packet in tokens. The largest band has no `below`. */
  bySize: (Figures & { from: number; below: number | null })[];
  warnings: GrowthWarning[];
}

export function breakDown(rows: readonly WorkflowRow[], period: Period): Breakdown {
  const workflows = sortedGroups(rows, ({ workflow }) => workflow);
  const roles = workflows.flatMap(([workflow, own]) =>
    sortedGroups(own, ({ role }) => role).map(([role, rows]) => ({ workflow, role, rows })),
  );
  const periods = groupBy(rows, ({ day }) => periodOf(day, period));
  const starts = [...periods.keys()].sort();
  const sizes = groupBy(rows, ({ size }) => size);
  return {
    totals: figuresOf(rows),
    byWorkflow: workflows.map(([workflow, own]) => ({ workflow, ...figuresOf(own) })),
    byRole: roles.map(({ rows: own, ...names }) => ({ ...names, ...figuresOf(own) })),
    byPeriod: periodsBetween(starts[0], starts.at(-1), period).map((start) => ({
      start,
      ...figuresOf(periods.get(start) ?? []),
    })),
    bySize: SIZE_BANDS.flatMap((from, index) => {
      const own = sizes.get(from);
      return own ? { from, below: SIZE_BANDS[index + 1] ?? null, ...figuresOf(own) } : [];
    }),
    warnings: roles.flatMap(growthWarnings),
  };
}

export function figuresOf(rows: readonly Counts[]): Figures {
  const counts = addUp(rows);
  const { runs, handoffs, questions } = counts;
  return {
    runs,
    handoffs,
    questions,
    values: recordOf(METRIC_NAMES, (name) => measure(name, counts)),
    samples: recordOf(METRIC_NAMES, (name) => counts[METRICS[name].over]),
    causes: causesIn(counts),
  };
}

function sortedGroups(rows: readonly WorkflowRow[], nameOf: (row: WorkflowRow) => string | null) {
  return [...groupBy(rows, nameOf)]
    .filter((group): group is [string, WorkflowRow[]] => group[0] !== null)
    .sort(([a], [b]) => a.localeCompare(b, "en"));
}

function recordOf<Key extends string, Value>(keys: readonly Key[], make: (key: Key) => Value) {
  return Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, Value>;
}
