import { groupBy } from "../../packets/group-by.js";
import { addUp } from "./counts.js";
import { formatMetric } from "./format-metric.js";
import { measure } from "./metrics.js";
import type { TallyRow } from "./tally.js";

export interface GrowthWarning {
  workflow: string;
  role: string;
  /** The first day of the later half. */
  since: string;
  before: Half;
  after: Half;
  message: string;
}

interface Half {
  handoffs: number;
  packetTokens: number;
  handoffSuccess: number;
}

const FEWEST_HANDOFFS = 10;
const GROWTH = 1.2;
const IMPROVEMENT = 0.02;

/**
 * Warns if a role's packets have grown and its handoffs succeed no more often. Each role is taken alone, since
 * a shift of work from one role to another would pass for growth.
 */
export function growthWarnings(of: { workflow: string; role: string; rows: TallyRow[] }): GrowthWarning[] {
  const { workflow, role, rows } = of;
  const since = middleDay(rows);
  const before = halfOf(rows.filter(({ day }) => day < since));
  const after = halfOf(rows.filter(({ day }) => day >= since));
  if (Math.min(before.handoffs, after.handoffs) < FEWEST_HANDOFFS) return [];
  const hasGrown = after.packetTokens > 0 && after.packetTokens >= before.packetTokens * GROWTH;
  if (!hasGrown || after.handoffSuccess - before.handoffSuccess >= IMPROVEMENT) return [];

  const [was, is] = [before, after].map(({ handoffSuccess }) => formatMetric(handoffSuccess, "rate"));
  const message =
    `Since ${since}, packets to ${role} in ${workflow} have grown from ${Math.round(before.packetTokens)} to ` +
    `${Math.round(after.packetTokens)} tokens, and handoff success has not improved: ${was} before, ${is} since.`;
  return [{ workflow, role, since, before, after, message }];
}

/** The day that splits the handoffs most evenly into those before it and the rest. */
function middleDay(rows: readonly TallyRow[]): string {
  const days = [...groupBy(rows, ({ day }) => day)].sort(([a], [b]) => a.localeCompare(b, "en"));
  let surplus = addUp(rows).ended;
  for (const [day, own] of days) {
    const { ended } = addUp(own);
    if (surplus <= ended) return day;
    surplus -= 2 * ended;
  }
  return "";
}

function halfOf(rows: readonly TallyRow[]): Half {
  const counts = addUp(rows);
  return {
    handoffs: counts.ended,
    packetTokens: measure("packetTokens", counts) ?? 0,
    handoffSuccess: measure("handoffSuccess", counts) ?? 0,
  };
}
