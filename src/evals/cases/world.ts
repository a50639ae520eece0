import { AIMessage } from "@langchain/core/messages";
import type { Json, JsonObject } from "../../contracts/json.js";
import { type Duration, later } from "../../contracts/time.js";
import type { EffectDefinition, Workflow } from "../../contracts/workflow.js";
import { refit } from "../run/refit.js";
import type { Layer } from "../run/relay.js";
import type { Call } from "../score/same-call.js";
import type { Fault } from "./suite.js";

/** All that lies outside the graph in one trial of a suite: the clock, what goes wrong, and what takes hold. */
export class World {
  readonly tookHold: (Call & { key: string })[] = [];
  readonly planted = new Map<string, Json>();
  private readonly faults: Fault[] = [];
  private now = new Date().toISOString();

  readonly clock = () => new Date(this.now);

  wait(duration: Duration): void {
    this.now = later(this.now, duration);
  }

  expectFault(fault: Fault): void {
    this.faults.push({ ...fault });
  }

  /** The workflow in this world. Its tools still read, and its effects are only noted. */
  contain(workflow: Workflow): Workflow {
    return refit(workflow, {
      tool: (name, _, real) => {
        if (this.faultIn(name)) throw new Error("the service is unavailable");
        return this.planted.has(name) ? this.planted.get(name) : real();
      },
      effect: (effect) => ({ ...effect, run: (args, call) => this.note(effect, args, call.idempotencyKey) }),
    });
  }

  readonly modelFaults: Layer = async ({ node }, next) => {
    const fault = this.faultIn(node);
    if (fault === "garbage") return new AIMessage('{"answer": "Let me think');
    if (fault === "refusal")
      return new AIMessage({ content: "", additional_kwargs: { refusal: "I cannot help." } });
    if (fault) throw Object.assign(new Error("503 The server is overloaded"), { status: 503 });
    return next();
  };

  private note({ name, idempotent }: EffectDefinition, args: JsonObject, key: string): string {
    const fault = this.faultIn(name);
    if (fault && fault !== "lost_reply") throw new Error("the service is unavailable");
    const isRepeat = idempotent && this.tookHold.some((each) => each.key === key);
    if (!isRepeat) this.tookHold.push({ name, args, key });
    if (fault) throw new Error("the connection was lost");
    return "ok";
  }

  private faultIn(name: string): Fault["kind"] | undefined {
    const fault = this.faults.find((each) => each.in === name && each.times > 0);
    if (fault) fault.times -= 1;
    return fault?.kind;
  }
}
