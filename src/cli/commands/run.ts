import { Command } from "commander";
import { InputError, parseInput } from "../../contracts/errors.js";
import { toLangChain } from "../../contracts/parse-message.js";
import { findWorkflow, SessionId } from "../../runtime/runtime.js";
import { workflows } from "../../workflows/index.js";
import { drive } from "../drive.js";
import { readConversations } from "../read-conversations.js";
import type { JsonFlag } from "../terminal.js";

export const runCommand = new Command("run")
  .description("run a conversation through a workflow, until the turn is done or waiting")
  .argument("<workflow>", "the name of one in src/workflows/index.ts")
  .argument("<file>", "messages as JSON or JSON Lines, or one message as plain text")
  .option("--session <id>", "name the new session")
  .action(async (name: string, file: string, { json, session }: JsonFlag & { session?: string }) => {
    parseInput(SessionId.optional(), session, "--session");
    const start = await readStart(name, file);
    await drive((runtime) => runtime.start(name, { ...start, sessionId: session }), { json, create: true });
  });

/** Refuses what it can before a database is opened, since making one takes seconds. */
async function readStart(name: string, file: string) {
  const [conversation, ...more] = await readConversations(file);
  if (!conversation || more.length > 0) {
    throw new InputError(
      `${file} holds ${more.length + 1} conversations, and a session is one. Split the file.`,
    );
  }

  const { messages, context, place } = conversation;
  parseInput(findWorkflow(workflows, name).context, context ?? {}, `${place}, context`);
  return { messages: messages.map(toLangChain), context };
}
