import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { InputError } from "../../contracts/errors.js";
import { CONFIG_FILES, readConfig } from "../config.js";
import { readText } from "../files.js";
import { loadWorkflows } from "../load-workflows.js";
import { type Names, namesOf } from "./name.js";
import { EMPTY_CONFIG, withListed, withStudioEntry, withStudioGraph } from "./register.js";

const TEMPLATE = resolve(import.meta.dirname, "../../../templates/workflow");
const TEST = "workflow.test.ts";

/** Texts by their paths from the project's root. */
type Files = Record<string, string>;

export interface Plan {
  isClone: boolean;
  folder: string;
  created: Files;
  /** The files that name the project's workflows. */
  registers: Files;
}

/** All that a new workflow takes, worked out before anything is written, so that a refusal changes nothing. */
export async function planWorkflow(name: string, root: string): Promise<Plan> {
  const names = namesOf(name);
  const project: Project = {
    has: (path) => existsSync(join(root, path)),
    read: (path) => readText(join(root, path)),
  };
  if (!project.has("package.json")) {
    throw new InputError(
      `There is no package.json in ${resolve(root)}. Run this in the root of a clone of Baton, or of a project that has installed it.`,
    );
  }
  if ((await loadWorkflows(root)).some((each) => each.name.toLowerCase() === name)) {
    throw new InputError(`There is a workflow "${name}" already. Choose another name.`);
  }

  // A clone whose config has taken over the list of workflows is like any other project.
  const { workflows = [], examples = true } = (await readConfig(root)) ?? {};
  const isClone = project.has("src/contracts/define-workflow.ts") && examples && workflows.length === 0;
  const plan = await (isClone ? inClone : inOwnProject)(project, names, await templateFor(names));
  const taken = [plan.folder, ...Object.keys(plan.created)].find(project.has);
  if (taken) throw new InputError(`${taken} exists already. Choose another name, or move it.`);
  const clash = Object.entries(plan.registers).find(
    ([, text]) => text.split(`{ ${names.workflow} }`).length > 2,
  );
  if (clash) throw new InputError(`${clash[0]} imports ${names.workflow} already. Choose another name.`);
  return { isClone, ...plan };
}

interface Project {
  has(path: string): boolean;
  read(path: string): Promise<string>;
}

async function inClone({ has, read }: Project, names: Names, { [TEST]: test = "", ...files }: Files) {
  const { name } = names;
  const folder = `src/workflows/${name}`;
  const created = {
    ...within(folder, files),
    [`test/workflows/${name}.test.ts`]: test.replace("./workflow.js", `../../${folder}/workflow.js`),
  };
  const index = "src/workflows/index.ts";
  const registers: Files = { [index]: withListed(await read(index), index, names, `./${name}/workflow.js`) };
  if (has("src/studio.ts")) {
    const from = `./workflows/${name}/workflow.js`;
    registers["src/studio.ts"] = withStudioGraph(await read("src/studio.ts"), names, from);
    registers["langgraph.json"] = withStudioEntry(await read("langgraph.json"), names);
  }
  return { folder, created, registers };
}

async function inOwnProject({ has, read }: Project, names: Names, template: Files) {
  const folder = `workflows/${names.name}`;
  // Without Vitest, the test would only break the project's type check.
  const { [TEST]: _, ...untested } = template;
  const created = within(folder, (await read("package.json")).includes('"vitest"') ? template : untested);
  const config = CONFIG_FILES.find(has) ?? CONFIG_FILES[0];
  const source = has(config) ? await read(config) : EMPTY_CONFIG;
  const registers = { [config]: withListed(source, config, names, `./${folder}/workflow.js`) };
  return { folder, created, registers };
}

async function templateFor({ name, workflow }: Names): Promise<Files> {
  const files: Files = {};
  for (const file of await readdir(TEMPLATE)) {
    const text = await readText(join(TEMPLATE, file));
    files[file] = text.replaceAll("template-name", name).replaceAll("templateWorkflow", workflow);
  }
  return files;
}

function within(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [`${folder}/${file}`, text]));
}
