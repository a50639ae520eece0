import { groupBy } from "../../packets/group-by.js";
import { type Arm, atBudget } from "../arms/arm.js";
import { packetArm } from "../arms/arms.js";
import type { Dataset } from "../cases/case.js";
import type { TrialResult } from "../run/run-trials.js";
import { type Comparison, compare, type Judging, type Summary, summarise } from "../score/summarise.js";
import { CONTENT, FIELDS, without, withoutKeys } from "./removals.js";

/** The packet with one thing removed, or at another budget. */
interface Variant {
  kind: "field" | "fact" | "content" | "budget";
  name: string;
  arm: Arm;
}

export interface AblationRow
  extends Pick<Variant, "kind" | "name">,
    Summary,
    Omit<Comparison, "intakePaidAfter"> {
  /** The `arm` of this variant's trials. */
  arm: string;
  /** The cases that hold with the packet as it is, and fail in this variant. */
  broken: string[];
}

export function labelOf({ kind, name }: Pick<Variant, "kind" | "name">): string {
  return kind === "budget" ? `budget ${name}` : `no ${kind === "fact" ? "fact " : ""}${name}`;
}

export const DEFAULT_BUDGETS = [200, 300, 500, 800, 1200];

/** With nobody to answer, a replay can show only what the context holds. So fields and facts are left alone. */
export function variantsOf(
  packet: Arm,
  { kind, workflow }: Dataset,
  hasModel: boolean,
  budgets: readonly number[],
): Variant[] {
  const isAnswered = kind !== "replay" || hasModel;
  const keys = isAnswered ? [...(workflow?.facts.keys() ?? [])] : [];
  const removals = {
    field: isAnswered ? FIELDS : {},
    fact: Object.fromEntries(keys.map((key) => [key, withoutKeys([key])])),
    content: CONTENT,
  };
  return [
    ...(["field", "fact", "content"] as const).flatMap((kind) =>
      Object.entries(removals[kind]).map(([name, removal]) => ({
        kind,
        name,
        arm: without(packet, `no ${kind} ${name}`, removal),
      })),
    ),
    ...budgets.map((budget) => ({
      kind: "budget" as const,
      name: String(budget),
      arm: atBudget(packetArm, budget, `budget ${budget}`),
    })),
  ];
}

/** Each variant against the packet as it is. */
export function ablationOf(
  variants: readonly Variant[],
  trials: readonly TrialResult[],
  judging: Judging,
): AblationRow[] {
  const byArm = groupBy(trials, ({ arm }) => arm);
  const packet = byArm.get(packetArm.name) ?? [];
  const failing = (some: readonly TrialResult[]) =>
    new Set(some.filter(({ failure }) => failure).map(({ caseId }) => caseId));
  const failingAnyway = failing(packet);
  return variants.map(({ kind, name, arm }) => {
    const own = byArm.get(arm.name) ?? [];
    const { differences, verdict } = compare(own, packet, judging);
    const broken = [...failing(own)].filter((id) => !failingAnyway.has(id));
    return { kind, name, arm: arm.name, ...summarise(own), differences, verdict, broken };
  });
}

/** The variants' trials that a reader may want: those of the cases that each broke, and those that were not finished. */
export function trialsToRead(rows: readonly AblationRow[], trials: readonly TrialResult[]): TrialResult[] {
  const broken = new Map(rows.map((row) => [row.arm, new Set(row.broken)]));
  return trials.filter(
    ({ arm, caseId, error }) => broken.has(arm) && (error || broken.get(arm)?.has(caseId)),
  );
}
