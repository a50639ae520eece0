import { Command } from "commander";
import { InputError, parseInput } from "../../contracts/errors.js";
import { toLangChain } from "../../contracts/parse-message.js";
import { findWorkflow } from "../../runtime/host.js";
import { SessionId } from "../../runtime/mailbox.js";
import { contextFor, contextOption } from "../context-flag.js";
import { drive } from "../drive.js";
import { loadWorkflows, WORKFLOW_HELP } from "../load-workflows.js";
import { enqueue, queueOption, wantsQueue } from "../queue-flag.js";
import { readConversations } from "../read-conversations.js";
import type { JsonFlag } from "../terminal.js";

export const runCommand = new Command("run")
  .description("run a conversation through a workflow, until the turn is done or waiting")
  .argument("<workflow>", WORKFLOW_HELP)
  .argument("<file>", "messages as JSON or JSON Lines, or one message as plain text")
  .option("--session <id>", "name the new session")
  .addOption(contextOption())
  .addOption(queueOption())
  .action(async (name: string, file: string, flags: JsonFlag & { session?: string; context?: string }) => {
    const sessionId = parseInput(SessionId.optional(), flags.session, "--session");
    const start = { ...(await readStart(name, file, flags.context)), sessionId };
    if (wantsQueue(flags)) return enqueue((mailbox) => mailbox.start(name, start), flags);
    await drive((runtime) => runtime.start(name, start), { json: flags.json, create: true });
  });

/** Refuses what it can before a database is opened, since making one takes seconds. */
async function readStart(name: string, file: string, contextFlag?: string) {
  const [conversation, ...more] = await readConversations(file);
  if (!conversation || more.length > 0) {
    throw new InputError(
      `${file} holds ${more.length + 1} conversations, and a session is one. Split the file.`,
    );
  }

  const context = contextFor(findWorkflow(await loadWorkflows(), name), contextFlag, conversation);
  return { messages: conversation.messages.map(toLangChain), context };
}
