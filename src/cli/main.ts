import { existsSync, readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { InputError, messageOf } from "../contracts/errors.js";
import { runExitHooks } from "../runtime/exit-hooks.js";
import { printable } from "./terminal.js";

/** A command is loaded only when it is named, so that help and `pack` do not wait for the graph. */
const COMMANDS: [name: string, summary: string, load: () => Promise<Command>][] = [
  ["pack", "compile packets from a file", async () => (await import("./commands/pack.js")).packCommand],
  ["run", "start a session", async () => (await import("./commands/run.js")).runCommand],
  ["send", "add the user's next message", async () => (await import("./commands/send.js")).sendCommand],
  ["resume", "carry on after a crash", async () => (await import("./commands/resume.js")).resumeCommand],
  ["cancel", "stop a session", async () => (await import("./commands/cancel.js")).cancelCommand],
  ["chat", "talk to a workflow", async () => (await import("./commands/chat.js")).chatCommand],
  ["inbox", "list what waits for a person", async () => (await import("./commands/inbox.js")).inboxCommand],
  ["decide", "settle a question", async () => (await import("./commands/decide.js")).decideCommand],
  ["audit", "tell a session's story", async () => (await import("./commands/audit.js")).auditCommand],
  ["eval", "compare contexts on cases", async () => (await import("./commands/eval.js")).evalCommand],
  ["ablate", "find what a packet needs", async () => (await import("./commands/ablate.js")).ablateCommand],
  ["bill", "price your logs on Baton", async () => (await import("./commands/bill.js")).billCommand],
  ["metrics", "measure handoffs", async () => (await import("./commands/metrics.js")).metricsCommand],
  [
    "failures",
    "review the latest failures",
    async () => (await import("./commands/failures.js")).failuresCommand,
  ],
  ["serve", "serve the console and its API", async () => (await import("./commands/serve.js")).serveCommand],
  ["worker", "run queued sessions", async () => (await import("./commands/worker.js")).workerCommand],
  ["prune", "drop old checkpoints", async () => (await import("./commands/prune.js")).pruneCommand],
  ["forget", "erase a session's content", async () => (await import("./commands/forget.js")).forgetCommand],
  ["migrate", "update the tables", async () => (await import("./commands/migrate.js")).migrateCommand],
  ["new", "write a new workflow", async () => (await import("./commands/new.js")).newCommand],
  ["doctor", "check the set-up", async () => (await import("./commands/doctor.js")).doctorCommand],
];

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  if (existsSync(".env")) process.loadEnvFile();
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const program = new Command("baton")
    .version(version)
    .description("Multi-agent work in which a handoff is a small, typed contract.")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: (text, write) => write(printable(text.replace(/^error/, "baton"))) })
    .exitOverride();
  for (const [name, summary, load] of COMMANDS) {
    const command = process.argv.includes(name) ? await load() : new Command(name);
    command.summary(summary).option("--json", "print JSON alone on standard output");
    program.addCommand(command.copyInheritedSettings(program));
  }
  await program.parseAsync();
} catch (error) {
  process.exitCode = showError(error);
} finally {
  await runExitHooks();
}

// The command is over, but a workflow's code may hold a connection open, or have ignored its abort.
setTimeout(exitOnceWritten, 1000).unref();

/** Exiting at once would cut off traces that are still being sent, and output that a slow reader has yet to take. */
async function exitOnceWritten(): Promise<void> {
  await (await import("@langchain/core/callbacks/promises")).awaitAllCallbacks();
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write("", done));
  process.exit();
}

/** Says what went wrong, and returns the exit code: 2 for bad input, and 1 for anything else. */
function showError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // Later lines are indented, so that a line break in outside text cannot pose as a second message.
  console.error(`baton: ${printable(messageOf(error)).replaceAll("\n", "\n  ")}`);
  if (process.env.BATON_DEBUG) console.error(error);
  return error instanceof InputError ? 2 : 1;
}
