import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { Workflow } from "../../contracts/workflow.js";
import { loadModels, type ModelsConfig } from "../../models/load-models.js";
import { modelName } from "../../models/model-name.js";
import { OUTPUT_METHODS, type OutputMethod } from "../../models/models.js";
import { type Probe, probe } from "../../models/probe.js";
import { type CheckResult, failed, note, ok } from "./checks.js";
import { trySchemas } from "./try-schemas.js";

type ModelResult = CheckResult & { outputMethod?: OutputMethod };

/** Finds an output method that the default model takes, and then sends what the workflows really would. */
export async function checkModel(
  env: NodeJS.ProcessEnv,
  workflows: readonly Workflow[] = [],
  config?: ModelsConfig,
): Promise<ModelResult> {
  const models = await loadModels(config, env);
  const found = models.default
    ? await checkMethod(models.default, models.outputMethod)
    : note(withoutModel(env.BATON_MODEL?.trim(), workflows));
  if (found.status === "failed") return found;
  const { sent, faults } = await trySchemas(workflows, models);
  if (faults.length > 0) {
    return { ...found, ...failed(["A run would fail on what it sends:", ...faults].join("\n")) };
  }
  if (sent === 0) return found;
  return { ...found, says: `${found.says} The workflows' own schemas were accepted (calls: ${sent}).` };
}

function withoutModel(name: string | undefined, workflows: readonly Workflow[]): string {
  const cause = name
    ? `BATON_MODEL "${name}" names no provider that Baton knows, and no server is set`
    : "None is set";
  const lacking = workflows.filter(({ standIn }) => !standIn).map((workflow) => workflow.name);
  return [
    `${cause}, so a workflow runs on its offline stand-in.`,
    ...(lacking.length > 0 ? [`There is no stand-in for ${lacking.join(", ")}.`] : []),
    "For a real model, set OPENAI_API_KEY or OPENAI_BASE_URL, or BATON_MODEL to PROVIDER:NAME.",
  ].join(" ");
}

/** Tries the output method that is set, and then the others until one works. Each try is a few small calls. */
async function checkMethod(
  model: BaseChatModel,
  set: OutputMethod = OUTPUT_METHODS[0],
): Promise<ModelResult> {
  const tried = new Map<OutputMethod, Probe>();
  for (const method of new Set([set, ...OUTPUT_METHODS])) {
    const result = await probe(model, method);
    if (result.verdict === "fails" && !result.byMethod) return failed(result.detail);
    tried.set(method, result);
    if (result.verdict === "works") break;
  }

  const name = modelName(model);
  const first = (verdict: Probe["verdict"]) => [...tried].find(([, each]) => each.verdict === verdict)?.[0];
  const working = first("works");
  const outputMethod = working ?? first("no tools");
  const why = (method: OutputMethod) => `By ${method}: ${faultOf(tried.get(method))}`;
  if (!outputMethod) {
    const opening = `${name} works by no output method. If nothing below names a setting, try another BATON_MODEL.`;
    return failed([opening, ...[...tried.keys()].map(why)].join("\n"));
  }

  const does = working
    ? `${name} calls tools and gives structured output by ${outputMethod}.`
    : `${name} gives structured output by ${outputMethod}, but used no tool's result by any method. Roles with tools need another BATON_MODEL.`;
  if (outputMethod === set) return { ...(working ? ok(does) : note(does)), outputMethod };
  return { ...failed(`Set BATON_OUTPUT_METHOD=${outputMethod}. ${does}\n${why(set)}`), outputMethod };
}

/** A closing advice to try another method is left out, since that has just been done. */
function faultOf(result?: Probe): string {
  if (result?.verdict !== "fails") return "It did not use the tool.";
  return result.detail.replace(/[^.]*BATON_OUTPUT_METHOD[^.]*\.$/, "");
}
