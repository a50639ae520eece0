import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { isObject, parseJson } from "../../contracts/json.js";
import type { Workflow } from "../../contracts/workflow.js";
import { loadModels, type ModelsConfig } from "../../models/load-models.js";
import { modelName } from "../../models/model-name.js";
import { OUTPUT_METHODS, type OutputMethod } from "../../models/models.js";
import { type Probe, probe } from "../../models/probe.js";
import { storageFromEnv } from "../../runtime/settings.js";
import { readFormat } from "../../runtime/storage/migrate.js";
import { MIGRATIONS } from "../../runtime/storage/migrations.js";
import { hasPrivileges, PRIVILEGES_NEEDED } from "../../runtime/storage/privileges.js";
import { openDatabase } from "../../runtime/storage/storage.js";
import { readText } from "../files.js";
import { trySchemas } from "./try-schemas.js";

export interface CheckResult {
  /** `note` is something to know, and fails nothing. */
  status: "ok" | "note" | "failed";
  says: string;
}

export const ok = (says: string): CheckResult => ({ status: "ok", says });
export const note = (says: string): CheckResult => ({ status: "note", says });
export const failed = (says: string): CheckResult => ({ status: "failed", says });

/** A CommonJS project runs, but TypeScript gives it another copy of LangChain's types than it gives Baton. */
export async function checkPackage(folder: string): Promise<CheckResult> {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return ok("There is no package.json here to check.");
  const manifest = parseJson(await readText(file));
  if (!isObject(manifest)) return note("package.json does not hold a JSON object. Mend it.");
  return manifest.type === "module"
    ? ok("ES modules")
    : note(
        'package.json lacks "type": "module", so tools may not type-check. Run `npm pkg set type=module`.',
      );
}

/** This check runs no migration, since workers of an older release may still be using the database. */
export async function checkDatabase(env: NodeJS.ProcessEnv): Promise<CheckResult> {
  const database = await openDatabase(storageFromEnv(env), 0);
  try {
    const { place, pool } = database;
    const format = await readFormat(database);
    if (!(await hasPrivileges(database, { toMigrate: format < MIGRATIONS.length })))
      return failed(`Cannot write to ${place}. ${PRIVILEGES_NEEDED}`);
    const { rows } = await pool.query<{ server_version: string }>("SHOW server_version");
    const state =
      format === MIGRATIONS.length
        ? "Its tables are up to date."
        : `The next command will ${format === 0 ? "create its tables" : `migrate it to format ${MIGRATIONS.length}`}.`;
    return ok(`PostgreSQL ${rows[0]?.server_version.split(" ")[0]}, in ${place}. ${state}`);
  } finally {
    await database.close();
  }
}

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
    : note(
        "None is set, so the offline stand-in runs. For a real one, set OPENAI_API_KEY or OPENAI_BASE_URL, or BATON_MODEL to PROVIDER:NAME.",
      );
  if (found.status === "failed") return found;
  const { sent, faults } = await trySchemas(workflows, models);
  if (faults.length > 0) {
    return { ...found, ...failed(["A run would fail on what it sends:", ...faults].join("\n")) };
  }
  if (sent === 0) return found;
  return { ...found, says: `${found.says} The workflows' own schemas were accepted (calls: ${sent}).` };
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
