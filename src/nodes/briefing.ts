import type { Section } from "../contracts/context-policy.js";
import { type Effect, isOpen, latestEffects } from "../contracts/effect.js";
import { HANDOFF_VERSION, runIdOf } from "../contracts/envelope.js";
import { type Report, reportsOfTurn, type Session } from "../contracts/session.js";
import type { Role } from "../contracts/workflow.js";
import { words } from "../ledger/replay/wording.js";
import { clip } from "../packets/clip.js";
import { remembered } from "../packets/remembered.js";
import type { Step } from "./step.js";

// This file says what each receiver is told of the run so far, whatever else its packet holds.

/** How many of the latest are told of. These bounds are what keeps must-carry content from growing. */
const SHOWN = { steps: 6, effects: 4, risks: 4 };

/** A role with a small budget hears of fewer effects, so that a long chat cannot fill it with them. */
const BUDGET_PER_EFFECT = 200;

/** The sections that tell a model of an envelope's fields, by field. */
export const HEADINGS = {
  results: "Other roles' results (their judgement, not facts)",
  openRisks: "Open risks",
  effects: "Effects",
};

export const NOTHING_YET = "Turn 1. No step is finished yet.";

/** The fields of the next envelope that are the same whoever receives it: its ids, and where the run stands. */
export function envelopeHeader({ session, sessionId, now }: Step) {
  const { turn, progress } = session;
  const finished = new Set(reportsOfTurn(session).flatMap(({ role, declined }) => (declined ? [] : role)));
  const state =
    finished.size > 0 ? `Finished so far: ${[...finished].join(", ")}.` : "No step is finished yet.";
  return {
    handoffVersion: HANDOFF_VERSION,
    handoffId: `h${progress.handoffs + 1}`,
    sessionId,
    runId: runIdOf(sessionId, turn.number),
    today: now.slice(0, 10),
    currentState: `Turn ${turn.number}. ${state}`,
    effects: effectsToTell(session).map(({ name, args, status, outcome }) => ({
      name,
      args,
      status,
      outcome,
    })),
    openRisks: openRisks(session),
    constraints: progress.constraints,
  } as const;
}

const accountOf = remembered(({ summary, result }: Report) =>
  clip(summary || (result === null ? "no result" : JSON.stringify(result)), 50),
);

export function controllerSections(session: Session): Section[] {
  const steps = reportsOfTurn(session)
    .slice(-SHOWN.steps)
    .map((report) => {
      const { handoffId, role, declined, next } = report;
      const reply = session.turn.replies.find((each) => each.handoffId === handoffId);
      const left =
        reply?.status === "given"
          ? ", which the user has had"
          : ` for the user: "${clip(reply?.text ?? "", 30)}"`;
      const notes = [reply && `left a reply${left}`, next && `suggests ${next}`].filter(Boolean);
      return [`${role} ${declined ? "declined" : "finished"}: ${accountOf(report)}`, ...notes].join("; ");
    });
  const waiting = session.pending.filter(({ effect }) => !effect).map(({ question }) => clip(question, 40));
  return filled([
    { heading: "Steps since the user last wrote", lines: steps },
    { heading: "Waiting for staff", lines: waiting.slice(-2) },
    ...commonSections(session, SHOWN.effects),
  ]);
}

/** Other roles' results go in unchanged. */
export function roleSections(role: Role, session: Session): Section[] {
  const results = reportsFor(role, session).flatMap(({ role: from, turn, result, summary }) => {
    if (result === null && !summary) return [];
    const when = turn === session.turn.number ? "" : " (in an earlier turn)";
    return `${from}${when}: ${result === null ? clip(summary, 60) : JSON.stringify(result)}`;
  });
  return filled([
    { heading: HEADINGS.results, lines: results },
    { heading: HEADINGS.openRisks, lines: openRisks(session).map((risk) => clip(risk, 30)) },
    { heading: "The user will read this before your reply", lines: handedOffWith(session) },
    ...commonSections(session, Math.min(SHOWN.effects, Math.ceil(role.budget / BUDGET_PER_EFFECT))),
  ]);
}

/** What the role before this one said as it handed off, which is not yet in the history. */
function handedOffWith(session: Session): string[] {
  const last = reportsOfTurn(session).at(-1);
  const reply = last?.declined && session.turn.replies.find(({ handoffId }) => handoffId === last.handoffId);
  return reply && reply.status !== "given" ? [clip(reply.text, 40)] : [];
}

function commonSections(session: Session, effectsShown: number): Section[] {
  const effects = effectsToTell(session).map(({ name, args, status, gate, outcome }) => {
    const state = [
      status === "pending" ? `pending with ${gate}` : words(status),
      outcome && clip(outcome, 30),
    ];
    return `${name} ${clip(JSON.stringify(args), 60)}: ${state.filter(Boolean).join(", ")}`;
  });
  return [
    { heading: HEADINGS.effects, lines: effects.slice(-effectsShown) },
    { heading: "Staff said", lines: session.progress.remarks },
  ];
}

/** The latest report of each role whose result `role` needs. */
export function reportsFor(role: Role, { reports }: Session): Report[] {
  return role.needs.results.flatMap(
    (name) => reports.findLast((report) => report.role === name && !report.declined) ?? [],
  );
}

/** The effects that ended last, then every one that has not. */
function effectsToTell(session: Session): Effect[] {
  const effects = latestEffects(session.effects);
  return [...effects.filter((effect) => !isOpen(effect)).slice(-SHOWN.effects), ...effects.filter(isOpen)];
}

function openRisks(session: Session): string[] {
  return [...new Set(reportsOfTurn(session).flatMap((report) => report.risks))].slice(-SHOWN.risks);
}

function filled(sections: Section[]): Section[] {
  return sections.filter((section) => section.lines.length > 0);
}
