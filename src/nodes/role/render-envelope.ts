import { type Attachment, attaching, markOf } from "../../contracts/attachment.js";
import type { Envelope } from "../../contracts/envelope.js";
import type { TailMessage } from "../../contracts/tail.js";
import type { PayloadOf } from "../../ledger/events.js";
import { latestThatFit } from "../../packets/attachments.js";
import { oneLine } from "../../packets/one-line.js";
import { NOTHING_YET } from "../briefing.js";
import { list, paragraphs } from "../prompt.js";

type Render = (envelope: Envelope) => string | false | undefined;

/**
 * How a field reaches a model.
 * - `system`: in the system message of every request. Each change in it costs a read of the whole prompt, uncached.
 * - `opening`: beside a fresh packet only. A role that goes on from its tail is not shown a later value.
 * - `leftOut`: not at all, for the reason given.
 */
type Rendering = { system: Render } | { opening: Render } | { leftOut: string };

const FOR_CODE = { leftOut: "Only code acts on it." };
const IN_PACKET = { leftOut: "The packet in `context` tells of it." };

/** Every field of an envelope, in the order in which a model reads them. */
const FIELDS: Record<keyof Envelope, Rendering> = {
  doneWhen: { system: ({ doneWhen }) => list("You are done when:", doneWhen) },
  allowedActions: { system: (envelope) => beyondTools("You may also", envelope.allowedActions, envelope) },
  forbiddenActions: { system: (envelope) => beyondTools("You may not", envelope.forbiddenActions, envelope) },

  today: { opening: ({ today }) => today && `Today is ${today} (UTC).` },
  currentState: { opening: ({ currentState }) => currentState !== NOTHING_YET && currentState },
  goal: { opening: ({ goal }) => `Goal: ${oneLine(goal)}` },
  why: { opening: ({ why, trigger }) => trigger !== "first_try" && `Why you get this now: ${oneLine(why)}` },
  constraints: { opening: ({ constraints }) => list("Constraints set by staff:", constraints.map(oneLine)) },
  context: { opening: ({ context }) => `Context:\n${context}` },
  attachments: {
    opening: ({ attachments = [] }) => list("Attachments that you may open:", notShown(attachments)),
  },

  facts: IN_PACKET,
  results: IN_PACKET,
  artifactRefs: IN_PACKET,
  effects: IN_PACKET,
  openRisks: IN_PACKET,
  authoritySnapshot: { leftOut: "It decides which tools are offered." },
  returnContract: { leftOut: "The schema of `return_packet` stands for it." },
  trigger: { leftOut: "`why` says the same in words." },
  continues: FOR_CODE,
  firstHandoffId: FOR_CODE,
  answer: FOR_CODE,
  handoffVersion: FOR_CODE,
  handoffId: FOR_CODE,
  sessionId: FOR_CODE,
  runId: FOR_CODE,
  handoffFrom: FOR_CODE,
  handoffTo: FOR_CODE,
  kind: FOR_CODE,
  resumePolicy: FOR_CODE,
  ackRequiredBefore: FOR_CODE,
};

/** A model is offered a tool for each thing that it may call or propose, so only the other actions need words. */
function beyondTools(opening: string, actions: string[], { authoritySnapshot: { read, decide } }: Envelope) {
  const others = actions.filter(
    (action) => ![...read, ...decide].includes(action.replace(/^(call|propose|run) /, "")),
  );
  return others.length > 0 && `${opening}: ${others.join(", ")}.`;
}

/** The others follow the packet as content blocks. */
function notShown(attachments: Attachment[]): string[] {
  return attachments.slice(0, attachments.length - latestThatFit(attachments).length).map(markOf);
}

export function renderEnvelope(envelope: Envelope, place: "system" | "opening"): string {
  const renderings: Partial<Record<typeof place, Render> & { leftOut: string }>[] = Object.values(FIELDS);
  return paragraphs(...renderings.map((rendering) => rendering[place]?.(envelope)));
}

/** The messages with which a request opens when its packet is fresh. */
export function openingOf({ envelope, appended = [] }: PayloadOf<"handoff.sent">): TailMessage[] {
  const shown = attaching(latestThatFit(envelope.attachments));
  return [{ role: "user", text: renderEnvelope(envelope, "opening"), ...shown }, ...appended];
}
