import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { InMemoryStore } from "@langchain/langgraph";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import type { Clock } from "../../contracts/time.js";
import type { Usage } from "../../contracts/usage.js";
import type { Workflow } from "../../contracts/workflow.js";
import { type EventOf, readable } from "../../ledger/events.js";
import { noUsage } from "../../models/ask.js";
import { addCall } from "../../models/count-usage.js";
import { diagnose } from "../../models/diagnose.js";
import { modelName } from "../../models/model-name.js";
import type { RuntimeOptions } from "../../runtime/runtime.js";
import { memoryStorage } from "../../runtime/storage/memory-storage.js";
import type { Arm } from "../arms/arm.js";
import { refit } from "./refit.js";
import { type Layer, type ModelCall, Relay } from "./relay.js";
import type { Responder, Stopwatch, TrialKey } from "./responder.js";

/** One case in one arm, once: it sets the graph up in memory, and keeps all that happens there. */
export class Trial {
  readonly events: (LedgerEvent & { ms: number })[] = [];
  /** Every model call of the arm's, failed ones included. */
  readonly calls: (Usage & Pick<ModelCall, "node" | "request">)[] = [];
  /** The name of the model that answered each node. */
  readonly models: Record<string, string> = {};
  /** The nodes whose latest call never got an answer, and why. Such a trial says nothing of its arm. */
  readonly outages = new Map<string, string>();
  private innermost: Layer | undefined;
  private started = performance.now();

  constructor(
    private readonly key: TrialKey,
    readonly arm: Arm,
    readonly responder: Responder,
  ) {}

  /** Milliseconds so far. An answer from the cache counts for as long as it first took. */
  private elapsed(): number {
    return performance.now() - this.started;
  }

  /** Options for a `Runtime`. Two that are made from the same options share their storage. */
  setUp(given: Workflow, { faults, clock }: { faults?: Layer; clock?: Clock } = {}): RuntimeOptions {
    const layers = [this.count, ...(faults ? [faults] : []), this.watch, this.answering(given)];
    const relay = (chat: BaseChatModel | undefined) => chat && new Relay(chat, layers);

    const real = this.responder.models;
    const models = {
      ...real,
      default: relay(real.default),
      controller: relay(real.controller),
      review: relay(real.review),
      intake: real.intake && relay(real.intake),
    };
    const relayed = refit(given, { role: (role) => ({ ...role, model: relay(role.model) }) });
    const { policy, workflow = relayed } = this.arm.prepare(relayed, models);
    const onEvent = (event: LedgerEvent) => this.events.push({ ...event, ms: this.elapsed() });
    return {
      workflows: [workflow],
      storage: memoryStorage(),
      store: new InMemoryStore(),
      models,
      policy,
      clock,
      onEvent,
    };
  }

  /** The model of a plain agent, or of a simulated user, whose calls are not charged to the arm. */
  modelFor(node: "agent" | "user", workflow: Workflow): BaseChatModel {
    const { models, userModel } = this.responder;
    const chat = (node === "user" && userModel) || models.default;
    if (!chat) throw new Error(`There is no model to play the ${node}.`);
    return new Relay(
      chat,
      [...(node === "agent" ? [this.count] : []), this.watch, this.answering(workflow)],
      node,
    );
  }

  private answering(workflow: Workflow): Layer {
    this.innermost ??= this.responder.layer({ ...this.key, workflow, stopwatch: this.stopwatch });
    return this.innermost;
  }

  /** A cached answer moves the trial's clock to when its call would have ended, so that parallel calls overlap. */
  private readonly stopwatch: Stopwatch = () => {
    const began = this.elapsed();
    return (ms) => {
      this.started -= Math.max(0, began + ms - this.elapsed());
    };
  };

  private readonly count: Layer = async ({ chat, node, request }, next) => {
    const none = noUsage(modelName(chat));
    try {
      const reply = await next();
      this.calls.push({ node, request, ...addCall(none, request, reply) });
      return reply;
    } catch (error) {
      this.calls.push({
        node,
        request,
        ...(diagnose(error).wasRejected ? { ...none, calls: 1 } : addCall(none, request)),
      });
      throw error;
    }
  };

  private readonly watch: Layer = async ({ chat, node }, next) => {
    this.outages.delete(node);
    const reply = await next().catch((error) => {
      this.outages.set(node, diagnose(error, chat).detail);
      throw error;
    });
    this.models[node] = this.responder.isBatch ? String(reply.response_metadata.model_name) : modelName(chat);
    return reply;
  };
}

export function eventsOf<Type extends LedgerEvent["type"]>({ events }: Trial, type: Type): EventOf<Type>[] {
  return readable(events, type);
}
