import { existsSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { InputError, messageOf } from "../contracts/errors.js";
import { ablateCommand } from "./commands/ablate.js";
import { auditCommand } from "./commands/audit.js";
import { cancelCommand } from "./commands/cancel.js";
import { decideCommand } from "./commands/decide.js";
import { evalCommand } from "./commands/eval.js";
import { inboxCommand } from "./commands/inbox.js";
import { packCommand } from "./commands/pack.js";
import { resumeCommand } from "./commands/resume.js";
import { runCommand } from "./commands/run.js";
import { sendCommand } from "./commands/send.js";
import { printable } from "./terminal.js";

// Each command imports the graph, a model client or the tokenizer only when it runs, so that help is quick.
const commands = [
  packCommand,
  runCommand,
  sendCommand,
  resumeCommand,
  cancelCommand,
  inboxCommand,
  decideCommand,
  auditCommand,
  evalCommand,
  ablateCommand,
];

const program = new Command("baton")
  .description("Multi-agent work in which a handoff is a small, typed contract.")
  .configureOutput({ outputError: (text, write) => write(printable(text.replace(/^error/, "baton"))) })
  .exitOverride();
for (const command of commands) {
  command.copyInheritedSettings(program).option("--json", "print JSON alone on standard output");
  program.addCommand(command);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  if (existsSync(".env")) process.loadEnvFile();
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

/** Says what went wrong, and returns the exit code: 2 for bad input, and 1 for anything else. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // Indented, a line break in outside text cannot pose as a second message.
  console.error(`baton: ${printable(messageOf(error)).replaceAll("\n", "\n  ")}`);
  if (process.env.BATON_DEBUG) console.error(error);
  return error instanceof InputError ? 2 : 1;
}
