import type { RunnableConfig } from "@langchain/core/runnables";
import type { Artifact } from "../contracts/artifact.js";
import { digest, sameValue } from "../contracts/digest.js";
import type { Effect } from "../contracts/effect.js";
import type { Fact } from "../contracts/fact.js";
import type { Entry } from "../contracts/ledger-event.js";
import type { Session } from "../contracts/session.js";
import type { Time } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import { chain } from "../ledger/chain.js";
import { admit, type Observation } from "../packets/facts.js";
import { factsFromTool } from "../packets/tool-facts.js";
import type { Parts } from "./parts.js";

/** The parts of a session that only grow. A step writes what it added, and the checkpointer stores only that. */
const LOGS = ["messages", "facts", "artifacts", "reports", "effects"] as const;
const VALUES = ["progress", "turn", "open", "pending", "result"] as const;

type PayloadOf<Type> = Extract<Entry, { type: Type }>["payload"];

/**
 * One run of a node that runs alone. The node changes `session`, which is its own copy, and the changes are
 * checkpointed together with the events that record them, or not at all.
 */
export class Step {
  readonly session: Session;
  readonly workflow: Workflow;
  readonly sessionId: string;

  constructor(
    private readonly node: string,
    private readonly before: Session,
    readonly parts: Parts,
    readonly config: RunnableConfig,
  ) {
    this.workflow = parts.workflow;
    this.sessionId = String(config.configurable?.thread_id);
    this.session = {
      ...before,
      ...Object.fromEntries(LOGS.map((key) => [key, [...before[key]]])),
      ...Object.fromEntries(VALUES.map((key) => [key, structuredClone(before[key])])),
      ledger: { ...before.ledger, tail: [] },
    };
  }

  now(): Time {
    return this.parts.clock().toISOString();
  }

  record<Type extends Entry["type"]>(
    type: Type,
    payload: PayloadOf<Type>,
    { handoffId = null, actor = this.node }: { handoffId?: string | null; actor?: string } = {},
  ): void {
    const entry = { type, actor, handoffId, payload } as Entry;
    this.session.ledger = chain(this.session.ledger, entry, this.sessionId, this.now());
  }

  /** An id that no other session has, and no other point of this one: it is drawn from the chain's head. */
  uniqueId(prefix: string, length: number): string {
    return `${prefix}-${digest([prefix, this.session.ledger.hash]).slice(0, length)}`;
  }

  nextHandoffId(): string {
    this.session.progress.handoffs += 1;
    return `h${this.session.progress.handoffs}`;
  }

  learn(observations: readonly Observation[]): Fact[] {
    const facts = admit(this.session.facts, observations);
    for (const fact of facts) this.session.facts.push(fact);
    return facts;
  }

  /** Stores artifacts, and returns the facts that they confirm. */
  keep(artifacts: readonly Artifact[]): Fact[] {
    this.session.artifacts.push(...artifacts);
    return this.learn(artifacts.flatMap((artifact) => factsFromTool(artifact, this.workflow.facts)));
  }

  /** Records how an effect ended. Words that its role left for the user assumed that it would run. */
  settle(effect: Effect, status: Effect["status"], outcome: string): void {
    const { turn } = this.session;
    const settled = { ...effect, status, outcome, turn: turn.number };
    this.session.effects.push(settled);
    this.record("effect.settled", { effect: settled }, { handoffId: effect.handoffId });
    turn.after = "effect";
    if (status !== "done") this.dropReply(effect.id);
  }

  /** Drops the words of a handoff, or all that assume an effect. */
  dropReply(id: string): void {
    const { turn } = this.session;
    turn.replies = turn.replies.filter(({ handoffId, assumes }) => handoffId !== id && !assumes.includes(id));
  }

  /** What the step changed: the additions to each log, and each other value that differs. */
  changes(): Partial<Session> {
    const { before, session } = this;
    const added = LOGS.map((key) => [key, session[key].slice(before[key].length)] as const);
    const changed = VALUES.filter((key) => !sameValue(before[key], session[key]));
    return {
      ...Object.fromEntries(added.filter(([, items]) => items.length > 0)),
      ...Object.fromEntries(changed.map((key) => [key, session[key]])),
      ...(session.ledger.tail.length > 0 && { ledger: session.ledger }),
      ...(before.deliveries.length > 0 && { deliveries: [] }),
    };
  }
}
