import type { Artifact } from "../../contracts/artifact.js";
import type { Envelope } from "../../contracts/envelope.js";
import type { Fact } from "../../contracts/fact.js";
import type { ReturnPacket } from "../../contracts/return-packet.js";
import type { Delivery, Session } from "../../contracts/session.js";
import type { Task } from "../../contracts/task.js";
import type { Role } from "../../contracts/workflow.js";
import type { Observation } from "../../packets/facts.js";
import { groundAll } from "../../packets/ground.js";
import { oneLine } from "../../packets/one-line.js";
import { factsFromTool } from "../../packets/tool-facts.js";
import { artifactsOf } from "../role/kit.js";
import type { Sent } from "../role/role.js";
import type { Step } from "../step.js";
import { heldMessages, spellOut, textOfAll } from "../tail/messages.js";

/** A handoff as review sees it: its task, what was sent and what came back. */
export interface Handoff {
  task: Task;
  role: Role;
  sent: Sent;
  /** The envelope that was sent. If the role went on from a tail, its `context` is that packet and tail. */
  envelope: Envelope;
  delivery: Delivery;
  packet: ReturnPacket;
  /** The results of the calls that the role made. */
  toolResults: Artifact[];
  /** Those, and all that its envelope let it open. */
  readable: Artifact[];
  /** What it reported as fact. */
  findings: Observation[];
  /** What its own work showed it: its findings, and what its tools confirmed. */
  found: Observation[];
  /** That, and the facts that it was sent or heard from the user. */
  seen: (Observation | Fact)[];
}

/** The handoff that `sent` began, if its role has returned a packet. */
export function handoffOf({ session, workflow, now }: Step, sent: Sent): Handoff | undefined {
  const { envelope } = sent;
  const task = session.tasks.find(({ handoffId }) => handoffId === envelope.handoffId);
  const delivery = session.deliveries.findLast(({ handoffId }) => handoffId === envelope.handoffId);
  const role = workflow.roles.get(envelope.handoffTo);
  if (!task || !role || !delivery?.packet) return undefined;

  const { packet } = delivery;
  const toolResults = artifactsOf(envelope, delivery.toolResults, session);
  const readable = [
    ...session.artifacts.filter(({ id }) => envelope.authoritySnapshot.read.includes(id)),
    ...toolResults,
  ];
  const findings = groundAll(
    packet.facts,
    workflow.facts,
    { messages: session.messages, artifacts: readable },
    role.name,
    now,
  );
  const found = [...findings, ...toolResults.flatMap((each) => factsFromTool(each, workflow.facts))];
  const heard = session.holder ? session.facts.slice(session.holder.seen.facts) : [];
  return {
    task,
    role,
    sent,
    delivery,
    packet,
    envelope: envelope.continues ? { ...envelope, context: packetAndTail(session) } : envelope,
    toolResults,
    readable,
    findings,
    found,
    seen: [...envelope.facts, ...heard, ...found],
  };
}

/** Each message of the tail takes one line, so that none can pass for a part of the packet or for another speaker. */
function packetAndTail(session: Session): string {
  const [packet, ...tail] = heldMessages(session).map((each) => spellOut(each, session));
  return [packet?.text, "## Since then", ...tail.map((each) => `- ${oneLine(textOfAll([each]))}`)].join("\n");
}

/** Whether the role is not through yet, and so owes no result: it has only called effects, or handed off. */
export function isInterim({ delivery, packet }: Handoff): boolean {
  return delivery.builtFrom === "calls" || packet.goal !== undefined;
}
