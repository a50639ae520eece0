import { join } from "node:path";
import { configuredModels } from "./cli/config.js";
import type { Workflow } from "./contracts/workflow.js";
import { createGraph } from "./graph/graph.js";
import { dataDirFromEnv } from "./runtime/settings.js";
import { folderAttachments } from "./runtime/storage/folder-attachments.js";
import { folderClaims } from "./runtime/storage/folder-claims.js";
import { procurement as procurementWorkflow } from "./workflows/procurement/workflow.js";
import { support as supportWorkflow } from "./workflows/support/workflow.js";

const models = await configuredModels();

/** Studio brings its own checkpointer. With claims of its own too, it never locks the data folder. */
export function studioGraph(workflow: Workflow) {
  const claims = folderClaims(join(dataDirFromEnv(process.env), "studio-claims"));
  const attachments = folderAttachments(join(dataDirFromEnv(process.env), "studio-attachments"));
  return createGraph(workflow, { claims, attachments, models });
}

export const support = studioGraph(supportWorkflow);
export const procurement = studioGraph(procurementWorkflow);
