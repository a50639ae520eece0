import { createInterface } from "node:readline";
import { Command } from "commander";
import { messageOf } from "../../contracts/errors.js";
import { findWorkflow } from "../../runtime/host.js";
import type { RunResult } from "../../runtime/run-result.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type RunOptions, stream } from "../../runtime/stream.js";
import { contextFor, contextOption } from "../context-flag.js";
import { loadWorkflows, WORKFLOW_HELP } from "../load-workflows.js";
import { showTurn } from "../show/run.js";
import { bold, commandLine, dim, inline, type JsonFlag, warning } from "../terminal.js";
import { withRuntime } from "../with-runtime.js";

export const chatCommand = new Command("chat")
  .description("hold a conversation at the terminal, as the user")
  .argument("<workflow>", WORKFLOW_HELP)
  .addOption(contextOption())
  .option("--session <id>", "name the new session")
  .action(chat);

interface ChatFlags extends JsonFlag {
  context?: string;
  session?: string;
}

/** Reads the user's lines and streams the replies. The database is free between turns, so staff can decide. */
async function chat(workflow: string, { json, ...flags }: ChatFlags): Promise<void> {
  const context = contextFor(findWorkflow(await loadWorkflows(), workflow), flags.context);

  const isTerminal = Boolean(process.stdin.isTTY) && !json;
  const lines = createInterface({ input: process.stdin, output: isTerminal ? process.stdout : undefined });
  let turn: AbortController | undefined;
  lines.on("SIGINT", () => (turn ? turn.abort() : lines.close()));
  lines.setPrompt(`\n${bold("you")}  `);
  if (isTerminal)
    console.log(dim("Ctrl-C stops a reply, Ctrl-D leaves, and an empty line looks for news from staff."));
  lines.prompt();

  let sessionId: string | undefined;
  let last: RunResult | undefined;
  const say = (text: string, runtime: Runtime, options: RunOptions) => {
    if (sessionId) return text ? runtime.send(sessionId, text, options) : runtime.resume(sessionId, options);
    return runtime.start(
      workflow,
      { messages: [{ role: "user", content: text }], context, sessionId: flags.session },
      options,
    );
  };

  for await (const line of lines) {
    const text = line.trim();
    const abort = new AbortController();
    turn = abort;
    try {
      // A turn that is aborted gives no result, so the session's id is taken from its first event.
      const onEvent = (event: { sessionId: string }) => {
        sessionId = event.sessionId;
      };
      const take = (runtime: Runtime) => {
        const parts = stream((options) => say(text, runtime, options), abort);
        return showTurn(parts, json, last);
      };
      if (text || sessionId) last = await withRuntime(take, { create: true, onEvent });
    } catch (error) {
      if (!abort.signal.aborted && !(isTerminal && sessionId)) throw error;
      console.error(
        warning(abort.signal.aborted ? "\nStopped. An empty line carries on." : inline(messageOf(error))),
      );
    }
    turn = undefined;
    if (isTerminal && !process.stdin.readableEnded) lines.prompt();
  }
  if (sessionId && !json) console.log(dim(`\nIts story: ${commandLine(`audit ${sessionId}`)}`));
}
