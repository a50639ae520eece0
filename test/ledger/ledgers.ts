import { emptyLedger } from "../../src/contracts/ledger-event.js";
import { chain } from "../../src/ledger/chain.js";

const START = Date.parse("2026-03-02T09:00:00Z");
export const timeAt = (seconds) => new Date(START + seconds * 1000).toISOString();

/** Writes a ledger by hand, at times that a test chooses. A payload holds little more than is counted. */
export class Script {
  private head = emptyLedger();
  private seconds = 0;

  constructor(private readonly sessionId = "s1") {}

  get events() {
    return this.head.tail;
  }

  /** Moves the clock to so many seconds after 09:00 on Monday, 2 March 2026. */
  at(seconds) {
    this.seconds = seconds;
    return this;
  }

  add(type, payload, handoffId = null, actor = "controller") {
    this.head = chain(this.head, { type, actor, handoffId, payload }, this.sessionId, timeAt(this.seconds));
    return this;
  }

  start(more = {}) {
    return this.add(
      "turn.started",
      { turn: 1, workflow: "desk", workflowVersion: 1, ...more },
      null,
      "intake",
    );
  }

  send(id, role, contextTokens = 100, facts = []) {
    const envelope = { handoffFrom: "controller", handoffTo: role, goal: "Work.", why: "Its turn.", facts };
    return this.add("handoff.sent", { envelope, contextTokens, historyTokens: 5000, leftOut: {} }, id);
  }

  ack(id) {
    return this.add("handoff.acked", { at: timeAt(this.seconds) }, id);
  }

  refuse(id, check, missing = []) {
    return this.add("handoff.refused", { at: timeAt(this.seconds), check, missing }, id);
  }

  pass(id) {
    return this.add("review.passed", { facts: [], artifacts: [], usage: [] }, id, "review");
  }

  setBack(id, failure, remedy) {
    return this.add("setback.routed", { role: "a role", failure, remedy, why: "It did." }, id);
  }

  ask(id, more = {}) {
    const envelope = { handoffFrom: "clerk", why: "It is money.", ackRequiredBefore: null };
    const escalation = {
      id: `${this.sessionId}-${id}`,
      reason: "approval",
      question: "Pay?",
      envelope,
      ...more,
    };
    return this.add("escalation.raised", { escalation }, id);
  }

  /** An event of a person's on the question of handoff `id`. */
  act(type, id, decision = {}, more = {}) {
    const escalationId = `${this.sessionId}-${id}`;
    const made = { decision: { type: "approve", escalationId, by: "dana", ...decision }, changes: [] };
    return this.add(type, { escalationId, identity: "asserted", ...made, ...more }, id, "dana");
  }

  end(status = "done") {
    return this.add("turn.ended", { status, reply: "Done.", why: "It is over." }, null, "reply");
  }
}

export const erased = (events) => events.map((event) => ({ ...event, payload: null }));

const queuedAt = (seconds) => ({ request: { id: `r${seconds}`, receivedAt: timeAt(seconds) } });

/** Two runs, with six handoffs to roles, three tasks and two questions. */
export function twoRuns(sessionId = "s1") {
  const script = new Script(sessionId);
  script.at(4).start(queuedAt(0));
  script.send("h1", "finder", 100).send("h2", "clerk", 200);
  script.at(5).ack("h1").pass("h1").refuse("h2", "context_complete", ["order.id"]);
  script.setBack("h2", "missing_information", "supplement").send("h3", "clerk", 300);
  script.at(7).ack("h3").setBack("h3", "tool_failure", "retry").send("h4", "clerk", 300);
  script.at(10).ack("h4").at(25).pass("h4");
  script.at(100).ask("h5").end("waiting");
  script.at(130).act("decision.refused", "h5");
  script.at(162).act("escalation.claimed", "h5", {}, queuedAt(160));
  script.at(400).act("decision.made", "h5", { clarity: 5 }).end();

  script.at(1000).start().send("h6", "clerk", 600);
  script.refuse("h6", "authority_valid").setBack("h6", "stale_handoff", "retry").send("h7", "clerk", 600);
  script.at(1002).ack("h7").setBack("h7", "not_authorised", "escalate");
  script.ask("h8", { reason: "stuck", failure: "not_authorised" }).end("waiting");
  script.at(1102).act("decision.made", "h8", { type: "reject", clarity: 2 }).end("failed");
  return script;
}
