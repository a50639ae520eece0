import { existsSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { InputError, messageOf, RefusedError } from "../contracts/errors.js";
import { auditCommand } from "./commands/audit.js";
import { cancelCommand } from "./commands/cancel.js";
import { decideCommand } from "./commands/decide.js";
import { inboxCommand } from "./commands/inbox.js";
import { packCommand } from "./commands/pack.js";
import { resumeCommand } from "./commands/resume.js";
import { runCommand } from "./commands/run.js";
import { sendCommand } from "./commands/send.js";
import { printable } from "./terminal.js";

const commands = [
  packCommand,
  runCommand,
  sendCommand,
  resumeCommand,
  cancelCommand,
  inboxCommand,
  decideCommand,
  auditCommand,
];

const program = new Command("baton").description(
  "Multi-agent work in which a handoff is a small, typed contract.",
);
for (const command of commands) {
  program.addCommand(command.option("--json", "print JSON alone on standard output").exitOverride());
}

if (existsSync(".env")) process.loadEnvFile();
// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.exitOverride().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

/** Says what went wrong, and returns the exit code: 2 for bad input, and 1 for anything else. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  console.error(`baton: ${printable(messageOf(error))}`);
  if (error instanceof InputError) return 2;
  if (error instanceof RefusedError) return 1;
  console.error(
    "What was checkpointed is kept, and `resume` carries a session on. BATON_DEBUG=1 shows the stack.",
  );
  if (process.env.BATON_DEBUG) console.error(error);
  return 1;
}
