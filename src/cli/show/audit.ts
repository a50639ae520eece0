import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Attribution } from "../../ledger/attribution/attribution.js";
import { CAUSE_LABELS } from "../../ledger/attribution/causes.js";
import type { Erasure } from "../../ledger/events.js";
import type { Findings } from "../../ledger/findings.js";
import type { CheckedLedger } from "../../ledger/ledger-file.js";
import { tell } from "../../ledger/replay/story.js";
import { bold, dim, inline, warning } from "../terminal.js";
import { showEffect, showHandoff } from "./accounts.js";

/** The story, then what is drawn from it, and last the verdict on the chain. */
export function showAudit(
  checked: CheckedLedger & { vouched?: number },
  findings: Findings | undefined,
): string {
  const { events, head, problem, vouched } = checked;
  // An altered payload may have any shape, so a broken chain is listed and not retold.
  if (!findings) {
    const listed = events.map((event) => showEvent(event, `${plain(event.actor)}: ${plain(event.type)}`));
    return [...listed, warning(inline(`The chain does not verify: ${problem}.`))].join("\n");
  }

  const { handoffs, effects, path, transitions, attributions, erased } = findings;
  const verdict = [
    ...showErasure(erased),
    `Head: ${head.hash ?? "none"}`,
    ...(vouched ? [`The hash that you kept vouches for ${vouched} of the ${events.length} events.`] : []),
    `The chain of ${events.length} events verifies.`,
  ];
  return [
    events.map((event) => showEvent(event, tell(event))).join("\n"),
    section("Handoffs", handoffs.map(showHandoff)),
    section("Effects", effects.map(showEffect)),
    section("Path", showSequence(path.map((nodes) => nodes.join(" + ")))),
    section("States", showSequence(["new", ...transitions.map(({ to }) => to)])),
    section("What went wrong", attributions.map(showAttribution)),
    verdict.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function showAttribution({ turn, status, cause, handoffId, role, sequence, evidence }: Attribution) {
  const where = handoffId ? `${handoffId} (${role})` : "no handoff";
  return [
    `  Turn ${turn} (${status}): ${CAUSE_LABELS[cause]}, at ${inline(where)}`,
    `    Event ${sequence}: ${inline(evidence)}`,
  ].join("\n");
}

const plain = (value: unknown) => (typeof value === "string" ? value : String(JSON.stringify(value)));
const section = (title: string, lines: string[]) => lines.length > 0 && [bold(title), ...lines].join("\n");
const showSequence = (steps: string[]) => (steps.length > 0 ? [`  ${inline(steps.join(" → "))}`] : []);

function showEvent({ sequence, at, handoffId }: LedgerEvent, words: string): string {
  const place = `${plain(sequence).padStart(3)} ${plain(at)} ${plain(handoffId ?? "").padEnd(4)}`;
  return `${dim(inline(place))}${inline(words)}`;
}

function showErasure({ count, unaccounted }: Erasure): string[] {
  if (count === 0) return [];
  const erased = `Erased payloads: ${count}.`;
  if (unaccounted.length === 0) return [`${erased} The session was forgotten.`];
  return [warning(`${erased} Nothing in the ledger accounts for that of event ${unaccounted.join(", ")}.`)];
}
