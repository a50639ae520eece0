import { InputError, messageOf, RefusedError } from "../../contracts/errors.js";
import { nameOf } from "../../contracts/escalation.js";
import type { Message } from "../../contracts/message.js";
import { toLangChain } from "../../contracts/parse-message.js";
import type { Workflow } from "../../contracts/workflow.js";
import { renderHistory } from "../../packets/history.js";
import type { RunResult } from "../../runtime/run-result.js";
import { Runtime, type RuntimeOptions } from "../../runtime/runtime.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { missingFrom } from "../score/sufficiency.js";
import { unmet } from "../score/unmet.js";
import type { Outcome } from "./case.js";
import type { Expectation, Step, SuiteCase } from "./suite.js";
import { World } from "./world.js";

/** A case whose histories have been read. */
export type Script = Omit<SuiteCase, "steps"> & {
  steps: (Omit<Step, "messages"> & { messages?: Message[] })[];
};

const SESSION = "case";

/** One trial of a suite's case: it plays the user, the staff and the world, step by step. */
export class Play {
  private readonly world = new World();
  private readonly options: RuntimeOptions;
  private runtime: Runtime;
  private result: RunResult | undefined;
  private readonly history: Message[] = [];
  private repliesKept = 0;
  private readonly differences: string[] = [];

  constructor(
    private readonly script: Script,
    private readonly workflow: Workflow,
    private readonly trial: Trial,
  ) {
    const { world } = this;
    this.options = trial.setUp(world.contain(workflow), { faults: world.modelFaults, clock: world.clock });
    this.runtime = new Runtime(this.options);
  }

  async run(): Promise<Outcome> {
    for (const [index, step] of this.script.steps.entries()) {
      try {
        await this.take(step, `Step ${index + 1}`);
      } catch (error) {
        // The run has left the script, and cannot take this step. That fails the case, and is no error.
        if (!(error instanceof InputError || error instanceof RefusedError)) throw error;
        this.differences.push(`Step ${index + 1}, ${error.message}`);
        break;
      }
    }
    this.check(this.script.expect, "At the end");
    const { differences, history } = this;
    const grade = differences.length === 0 ? "right" : "wrong";
    return { history: renderHistory(history), ...this.firstContexts(), grade, differences };
  }

  private async take(step: Script["steps"][number], place: string): Promise<void> {
    const { world, runtime } = this;
    if (step.wait) world.wait(step.wait);
    if (step.fault) world.expectFault(step.fault);
    if (step.plant) world.planted.set(step.plant.tool, step.plant.result);
    if (step.restart) this.runtime = new Runtime(this.options);
    if (step.expect) this.check(step.expect, place);
    if (step.cancel) this.keep(await runtime.cancel(SESSION));
    if (step.messages) await this.start(step.messages);
    if (step.user !== undefined) await this.say(step.user);
    if (step.decide) {
      const waiting = this.result?.pending.find((each) => !step.on || nameOf(each) === step.on);
      if (!waiting) throw new RefusedError(`${step.decide.type}: no ${step.on ?? "question"} is waiting`);
      const deciding = runtime.decide({ ...step.decide, escalationId: waiting.id });
      if (!step.refused) return this.keep(await deciding);
      const got = await deciding.then(() => "none", messageOf);
      if (!got.includes(step.refused))
        throw new RefusedError(`refused: expected "${step.refused}", got ${got}`);
    }
  }

  private async start(messages: Message[]): Promise<void> {
    this.history.push(...messages);
    const start = { sessionId: SESSION, messages: messages.map(toLangChain), context: this.script.context };
    this.keep(await this.runtime.start(this.workflow.name, start));
  }

  private async say(text: string): Promise<void> {
    if (!this.result) return this.start([{ role: "user", text }]);
    this.history.push({ role: "user", text });
    this.keep(await this.runtime.send(SESSION, text));
  }

  private keep(result: RunResult): void {
    this.result = result;
    // A result repeats the last reply if the step gave no new one.
    const replies = eventsOf(this.trial, "turn.ended").slice(this.repliesKept);
    for (const { payload } of replies) this.history.push({ role: "assistant", text: payload.reply });
    this.repliesKept += replies.length;
  }

  private check(expected: Expectation, place: string): void {
    const { trial, workflow, result, world } = this;
    const faults = result
      ? unmet(expected, { trial, workflow, result, tookHold: world.tookHold })
      : ["no session has started"];
    for (const fault of faults) this.differences.push(`${place}, ${fault}`);
  }

  /** What each role was given first, and which of the values that it had to be given are not in that. */
  private firstContexts(): Pick<Outcome, "context" | "missing"> {
    const accepted = new Set(eventsOf(this.trial, "handoff.acked").map(({ handoffId }) => handoffId));
    const envelopes = eventsOf(this.trial, "handoff.sent")
      .map(({ payload }) => payload.envelope)
      .filter(({ handoffId }) => accepted.has(handoffId));
    const firstTo = (role: string) => envelopes.find(({ handoffTo }) => handoffTo === role)?.context ?? "";
    const roles = [...new Set(envelopes.map(({ handoffTo }) => handoffTo))];

    // An arm that is a team's own graph has none of the workflow's roles.
    const carried = [...this.script.steps, this.script]
      .flatMap(({ expect }) => Object.entries(expect?.carried ?? {}))
      .filter(([role]) => this.options.workflows[0]?.roles.has(role));
    return {
      context: roles.map((role) => `To ${role}:\n${firstTo(role)}`).join("\n\n"),
      missing:
        carried.length > 0 ? carried.flatMap(([role, values]) => missingFrom(firstTo(role), values)) : null,
    };
  }
}
