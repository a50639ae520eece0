import type { Report } from "./report.js";

/** Why `arm` should fail a build, or nothing. With a model that is the verdict, and with none a suite's cases. */
export function objectionTo(arm: string, { arms, model, baseline }: Report): string | undefined {
  const { errors, passed, verdict } = arms[arm] ?? {};
  if (errors) return `${errors} trials of ${arm} were not finished`;
  if (model === null) return passed === 1 ? undefined : `not every case passes with ${arm}`;
  return verdict === "no worse"
    ? undefined
    : `the verdict on ${arm} against ${baseline} is "${verdict ?? "none"}"`;
}
