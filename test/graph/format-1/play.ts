import { Runtime } from "../../../src/index.js";
import type { Scenario, Step, World } from "./scenarios.js";

/** When the sessions were stored, by their runtime's clock. */
const STORED_AT = Date.parse("2026-03-01T09:00:00Z");

const reasonsOf = (questions) => questions.map(({ reason }) => reason);

/** Takes one session through steps, and tells what a user, staff and the world see of each. */
export function playerOf(sessionId: string, scenario: Scenario, storage, now = STORED_AT) {
  const world: World = { now, modelIsDown: false, effects: [], roles: [] };
  const workflow = scenario.workflow(world);
  const clock = () => new Date(world.now);
  const runtime = new Runtime({ workflows: [workflow], storage, clock, models: { backoffMs: 1 } });
  const inbox = async () => (await runtime.inbox()).filter((each) => each.sessionId === sessionId);

  async function perform(step: Step) {
    if (step.do === "resume") {
      world.now += (step.minutesLater ?? 0) * 60_000;
      return runtime.resume(sessionId);
    }
    const door = step.queued ? runtime.mailbox : runtime;
    if (step.do === "decide") {
      const question = (await inbox()).find(({ reason }) => reason === step.on);
      if (!question) throw new Error(`The inbox has no "${step.on}" question for ${sessionId}.`);
      return door.decide({ ...step.decision, escalationId: question.id, by: "dana" });
    }
    if (step.do === "send") return door.send(sessionId, step.text);
    return door.start(workflow.name, { sessionId, messages: [{ role: "user", content: step.text }] });
  }

  async function play(step: Step) {
    const eventsBefore = (await storage.ledger.read(sessionId)).length;
    world.modelIsDown = "modelIsDown" in step;
    const { status, reply, result, pending = [] } = await perform(step);
    const { events, problem } = await runtime.audit(sessionId);
    const sent = events.slice(eventsBefore).filter(({ type }) => type === "handoff.sent");
    return {
      step: step.do === "decide" ? `${step.decision.type} ${step.on}` : step.do,
      status,
      reply,
      result,
      pending: reasonsOf(pending),
      effects: world.effects.splice(0),
      handoffs: sent.map(({ payload: { envelope } }) => `${envelope.handoffTo} ${envelope.trigger}`),
      // Sorted, since branches run side by side. It shows whether a branch that had returned is run again.
      codeRolesRun: world.roles.splice(0).sort(),
      chain: problem ?? "verifies",
    };
  }

  /** Reads the session as it stands, and runs nothing. */
  async function look() {
    const { status, reply, result, pending } = await runtime.read(sessionId);
    return { status, reply, result, pending: reasonsOf(pending), inbox: reasonsOf(await inbox()) };
  }

  return { world, inbox, play, look };
}
