export { Approver } from "./contracts/approver.js";
export { Artifact, ArtifactRef } from "./contracts/artifact.js";
export { Attachment, type Attachments } from "./contracts/attachment.js";
export {
  type Context,
  type ContextPolicy,
  type ContextRequest,
  OverBudgetError,
} from "./contracts/context-policy.js";
export { Decision, Resume } from "./contracts/decision.js";
export { defineEffect, defineWorkflow, effectsOf, proposalFor } from "./contracts/define-workflow.js";
export type { Claim, Claims } from "./contracts/effect.js";
export { Ack, Authority, Envelope } from "./contracts/envelope.js";
export { InputError, RefusedError } from "./contracts/errors.js";
export { Escalation } from "./contracts/escalation.js";
export { Fact } from "./contracts/fact.js";
export { jsonSchemas } from "./contracts/json-schemas.js";
export { LedgerEvent } from "./contracts/ledger-event.js";
export type { Phrases } from "./contracts/phrases.js";
export { ReturnPacket, type RoleReturn } from "./contracts/return-packet.js";
export type { SignIn } from "./contracts/sign-in.js";
export { defineSimulation, type Simulation, type SimulationCase } from "./contracts/simulation.js";
export type { StandInRules } from "./contracts/stand-in.js";
export type {
  DefinedEffect,
  Disagreement,
  EffectCall,
  EffectDefinition,
  FactDefinition,
  RoleDefinition,
  RoleKit,
  Route,
  RouteView,
  Workflow,
} from "./contracts/workflow.js";
export { createGraph } from "./graph/graph.js";
export type { GraphOptions } from "./graph/options.js";
export { loadModels, type ModelsConfig } from "./models/load-models.js";
export type { Models } from "./models/models.js";
export { modelsFromEnv } from "./models/openai.js";
export { packetPolicy } from "./packets/compile.js";
export { packHistory } from "./packets/pack-history.js";
export type { Receipt, SendOptions } from "./runtime/mailbox.js";
export type { RunResult } from "./runtime/run-result.js";
export { Runtime, type RuntimeOptions } from "./runtime/runtime.js";
export { memoryStorage } from "./runtime/storage/memory-storage.js";
export { openStorage, type StorageOptions } from "./runtime/storage/storage.js";
export { type RunOptions, type StreamPart, stream } from "./runtime/stream.js";
