import { Command } from "commander";
import { messageOf } from "../../contracts/errors.js";
import { accountsFromEnv } from "../../runtime/approvers.js";
import { readConfig } from "../config.js";
import { checkModel } from "../doctor/check-model.js";
import { type CheckResult, checkDatabase, checkPackage, failed, note, ok } from "../doctor/checks.js";
import { loadWorkflows } from "../load-workflows.js";
import { type JsonFlag, printable, printJson, warning } from "../terminal.js";

const OLDEST_NODE = "20.19";

const CHECKS: Record<string, (env: NodeJS.ProcessEnv) => CheckResult | Promise<CheckResult>> = {
  node() {
    const { node } = process.versions;
    const isTooOld = node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0;
    return isTooOld ? failed(`${node} is too old. Install ${OLDEST_NODE} or later.`) : ok(node);
  },
  package: () => checkPackage("."),
  async workflows() {
    const workflows = await loadWorkflows();
    if (workflows.length === 0) return note("There is none yet. `baton new NAME` writes one.");
    const names = workflows.map(({ name }) => name).join(", ");
    const unbounded = workflows.flatMap(({ name, effects }) =>
      [...effects.values()]
        .filter(({ risk, amount }) => risk === "money" && !amount)
        .map(
          (effect) =>
            `${effect.name} of ${name} has no \`amount\`, so no approver who has a limit can approve it.`,
        ),
    );
    return unbounded.length > 0 ? note([names, ...unbounded].join("\n")) : ok(names);
  },
  async approvers(env) {
    const accounts = accountsFromEnv(env);
    if (accounts.length === 0)
      return note("None is named, so no limit binds anyone. Name them in BATON_APPROVERS.");
    // Workflows that do not load have a finding of their own.
    const known = await loadWorkflows().catch(() => undefined);
    const strays = accounts.flatMap(({ name, workflows = [] }) =>
      workflows
        .filter((given) => known?.every((each) => each.name !== given))
        .map((given) => `${name} has authority in "${given}", and there is no such workflow.`),
    );
    return strays.length > 0 ? note(strays.join("\n")) : ok(accounts.map(({ name }) => name).join(", "));
  },
  database: checkDatabase,
  async model(env) {
    // A config that does not load has a finding of its own.
    const config = await readConfig(".").catch(() => undefined);
    return checkModel(env, await loadWorkflows().catch(() => []), config?.models);
  },
};

export const doctorCommand = new Command("doctor")
  .description("check Node, package.json, the workflows, the database and the model, and say what to set")
  .addHelpText(
    "after",
    "\nWith a model set, this makes a few small calls to it, and one with each role's schemas. It exits with 1 if a check fails.",
  )
  .action(async ({ json }: JsonFlag) => {
    const checks: Record<string, CheckResult> = {};
    for (const [name, check] of Object.entries(CHECKS)) {
      const result = await (async () => check(process.env))().catch((error) => failed(messageOf(error)));
      checks[name] = result;
      if (!json) console.log(show(name, result));
    }
    const isWell = Object.values(checks).every(({ status }) => status !== "failed");
    if (json) printJson({ ok: isWell, checks });
    if (!isWell) process.exitCode = 1;
  });

function show(name: string, { status, says }: CheckResult): string {
  const label = `${status.padEnd(7)}${name.padEnd(11)}`;
  const line = label + printable(says).replaceAll("\n", `\n${" ".repeat(label.length)}`);
  return status === "failed" ? warning(line) : line;
}
