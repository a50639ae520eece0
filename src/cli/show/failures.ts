import type { Failure, Failures, RecurringFact } from "../../runtime/failures.js";
import { describeUnverified } from "../../runtime/read-verified.js";
import { bold, dim, inline, warning } from "../terminal.js";
import { showAttribution } from "./audit.js";
import { showCauses } from "./metrics.js";
import { showTable } from "./table.js";

export function showFailures({ failures, total, unverified, causes, lacking, neverCited }: Failures): string {
  const warnings = unverified.map((each) => warning(inline(describeUnverified(each))));
  if (failures.length === 0) return warnings.join("\n\n") || "No stored run has failed or been reworked.";
  return [
    ...warnings,
    ...failures.map(showFailure),
    ...(total > failures.length
      ? [`These are the latest ${failures.length} of ${total}. Raise --limit for more.`]
      : []),
    showCauses(causes),
    showRecurring("Lacking", lacking),
    showRecurring("Carried, and never cited", neverCited),
  ].join("\n\n");
}

function showFailure(failure: Failure): string {
  const { sessionId, workflow, at, lacking } = failure;
  const lacked = lacking.map(({ role, fact }) => `    ${inline(`${role} lacked: ${fact}`)}`);
  const heading = `${bold(inline(sessionId))}  ${dim(inline(`${workflow}, ${at}`))}`;
  return [heading, showAttribution(failure), ...lacked].join("\n");
}

function showRecurring(title: string, facts: readonly RecurringFact[]): string {
  if (facts.length === 0) return `${bold(title)}: nothing.`;
  const rows = facts.map(({ workflow, role, fact, runs }) => [fact, `${workflow}/${role}`, String(runs)]);
  return showTable({ title, head: ["Fact", "Role", "Runs"], rows });
}
