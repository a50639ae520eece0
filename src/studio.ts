import { configuredModels } from "./cli/config.js";
import type { Workflow } from "./contracts/workflow.js";
import { createGraph } from "./graph/graph.js";
import { serverStorage } from "./runtime/server-storage.js";
import { procurement as procurementWorkflow } from "./workflows/procurement/workflow.js";
import { support as supportWorkflow } from "./workflows/support/workflow.js";

const models = await configuredModels();
const { claims, attachments } = await serverStorage(process.env, console.warn);

/** Studio brings its own checkpointer. With claims of its own too, it never locks the data folder. */
export function studioGraph(workflow: Workflow) {
  return createGraph(workflow, { claims, attachments, models });
}

export const support = studioGraph(supportWorkflow);
export const procurement = studioGraph(procurementWorkflow);
