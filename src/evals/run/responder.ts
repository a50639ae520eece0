import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { StandInRules } from "../../contracts/stand-in.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Models } from "../../models/models.js";
import { send } from "../../models/send.js";
import { StandInModel } from "../../models/stand-in.js";
import type { Layer } from "./relay.js";

export interface TrialKey {
  caseId: string;
  arm: string;
  repeat: number;
}

/** Call this when a model call starts. Give the function that it returns the time that the answer first took. */
export type Stopwatch = () => (ms: number) => void;

/** Who answers the graph's questions: a model, a file of answers, or nobody. */
export interface Responder {
  /** `null` where no language model answers, so that nothing can be said of quality. */
  model: string | null;
  models: Models;
  /** The innermost layer of one trial. */
  layer(trial: TrialKey & { workflow: Workflow; stopwatch: Stopwatch }): Layer;
  /** The model that plays a simulated user, if it is not the default one. */
  userModel?: BaseChatModel;
  /** Whether the answers come from files. If so, there is no time to measure, and a replayed call gets no second round. */
  isBatch?: boolean;
  /** Whether each case's own solution is played. If so, completion shows only that the case can be done. */
  isGold?: boolean;
  /** Why no further trial should start, once there is a reason. */
  halted?(): string | undefined;
}

/** This answer hands the step to staff, which ends a run after one request whatever the role must return. */
const NO_ANSWER = { outcome: "failed", failure: "needs_judgement", summary: "No model is set." };

const NOTHING: Record<string, object> = {
  findings: { facts: [] },
  route: { why: NO_ANSWER.summary, handoffs: [] },
  judgement: { objections: [] },
};

/** Rules for a stand-in that has nothing to say: it finds no fact, routes nowhere and objects to nothing. */
export const silence: StandInRules = ({ output }) => ({ output: NOTHING[output] ?? NO_ANSWER });

/** Calls no model, not even one that a role names. The workflow's stand-in answers, if it has one. */
export const offline: Responder = {
  model: null,
  models: { default: new StandInModel(silence), backoffMs: 0 },
  layer({ workflow }) {
    const rules = workflow.standIn ?? silence;
    // Only an estimate runs `brief` offline.
    const chat = new StandInModel((asked) =>
      asked.output === "brief" ? { output: { brief: "" } } : rules(asked),
    );
    return ({ request }) => send(chat, request, {});
  },
};
