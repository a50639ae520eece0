import { existsSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { InputError } from "../../contracts/errors.js";
import { isObject, parseJson } from "../../contracts/json.js";
import type { Dataset } from "../../evals/cases/case.js";
import { loadSuite } from "../../evals/cases/load-suite.js";
import { replayOf } from "../../evals/cases/replay.js";
import { loadSimulation } from "../../evals/simulation/load-simulation.js";
import { parseConversations } from "../../formats/conversation.js";
import { findWorkflow } from "../../runtime/host.js";
import { readText } from "../files.js";
import { importDefault } from "../import-default.js";
import { loadWorkflows, suiteFiles } from "../load-workflows.js";
import { readConversations } from "../read-conversations.js";
import type { EvalFlags } from "./flags.js";

/** The cases that the command line names, narrowed by `--cases`, `--split` and `--limit`. */
export async function readDataset(given: string | undefined, flags: EvalFlags): Promise<Dataset> {
  const dataset = await read(await fileOf(given, flags), flags);
  const { split, limit = Number.POSITIVE_INFINITY } = flags;
  const unknown = flags.cases?.find((id) => !dataset.cases.some((each) => each.id === id));
  if (unknown) throw new InputError(`${dataset.name} has no case "${unknown}".`);
  const all = dataset.cases.filter(
    (each) => (split === undefined || each.split === split) && (flags.cases?.includes(each.id) ?? true),
  );
  if (all.length === 0) {
    const splits = new Set(dataset.cases.flatMap((each) => each.split ?? []));
    throw new InputError(
      `No case of ${dataset.name} has the split "${split}". There are: ${[...splits].join(", ") || "none"}.`,
    );
  }
  // Logs are often sorted by source or by date, so the first few would be a poor sample.
  const count = Math.min(limit, all.length);
  const picked = new Set(
    Array.from({ length: count }, (_, index) => Math.floor((index * all.length) / count)),
  );
  return { ...dataset, cases: all.filter((_, index) => picked.has(index)) };
}

async function fileOf(given: string | undefined, { json }: EvalFlags): Promise<string> {
  const suites = await suiteFiles(given);
  if (given && suites.length === 0 && !existsSync(given)) {
    const names = (await loadWorkflows()).map(({ name }) => name).join(", ") || "none";
    throw new InputError(
      `Cannot read ${given}: there is no such file or workflow. The workflows are: ${names}.`,
    );
  }
  const [file = suites.length === 0 && given, ...others] = suites.filter((each) => existsSync(each));
  if (file && others.length > 0 && !json) {
    const names = others.map(workflowOf).join(", ");
    console.error(`This is only the suite of ${workflowOf(file)}. To play another, give its name: ${names}.`);
  }
  if (file) return file;
  const missing = suites[0] ? relative(".", suites[0]) : "workflow, and so no suite";
  throw new InputError(`There is no ${missing}. Write one, or name a file of logs.`);
}

function workflowOf(suiteFile: string): string {
  return basename(dirname(resolve(suiteFile)));
}

async function read(file: string, { everyCall, tools, hint, workflow }: EvalFlags): Promise<Dataset> {
  const text = await readText(file);
  const value = parseJson(text);
  const workflows = await loadWorkflows();
  const isSimulation = /\.[cm]?[jt]s$/.test(file);
  if (!isSimulation && !(isObject(value) && "cases" in value)) {
    const own = workflow === undefined ? undefined : findWorkflow(workflows, workflow);
    return replayOf(parseConversations(text, file), basename(file), {
      everyCall,
      tools,
      hint,
      workflow: own,
    });
  }
  if (everyCall || tools || !hint || workflow) {
    throw new InputError(
      `--every-call, --tools, --no-hint and --workflow are for logs, and this is a ${isSimulation ? "simulation" : "suite"}.`,
    );
  }
  if (isSimulation) return loadSimulation(await importDefault(resolve(file), file), file);
  const readHistory = async (path: string) =>
    (await readConversations(resolve(dirname(file), path))).flatMap(({ messages }) => messages);
  return loadSuite(value, {
    name: `${workflowOf(file)}/${basename(file)}`,
    workflows,
    readHistory,
  });
}
