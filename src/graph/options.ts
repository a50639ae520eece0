import type { BaseCheckpointSaver, BaseStore } from "@langchain/langgraph";
import type { Attachments } from "../contracts/attachment.js";
import type { ContextPolicy } from "../contracts/context-policy.js";
import type { Claims } from "../contracts/effect.js";
import type { Clock } from "../contracts/time.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Models } from "../models/models.js";
import { StandInModel } from "../models/stand-in.js";
import type { Parts } from "../nodes/step.js";
import { packetPolicy } from "../packets/compile.js";
import { memoryAttachments } from "./memory-attachments.js";

export interface GraphOptions {
  /** An effect runs at most once for as long as these last, so there is no default. */
  claims: Claims;
  /** Keeps the pictures and files that tools return. By default they last as long as the process. */
  attachments?: Attachments;
  /** With no `default` among them, the workflow's stand-in serves, if it has one. */
  models?: Models;
  /** Leave it out under Studio or LangGraph's server. As a subgraph, `true` keeps the session from turn to turn. */
  checkpointer?: BaseCheckpointSaver | true;
  /** What tools, effects and code roles remember across sessions. Default: that of the server or the parent graph. */
  store?: BaseStore;
  policy?: ContextPolicy;
  clock?: Clock;
}

/** An option that only the runtime can set: as a symbol, it is in no configuration that a caller sends. */
export const UNDER_RUNTIME = Symbol("under Baton's runtime");

export function partsOf(workflow: Workflow, options: GraphOptions): Parts {
  const { claims, store, models = {}, policy = packetPolicy, clock = () => new Date() } = options;
  const standIn = workflow.standIn && new StandInModel(workflow.standIn);
  const underRuntime = UNDER_RUNTIME in options;
  return {
    workflow,
    claims,
    attachments: options.attachments ?? memoryAttachments(),
    store,
    policy,
    clock,
    underRuntime,
    models: { ...models, default: models.default ?? standIn },
  };
}
