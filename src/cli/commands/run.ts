import { Command } from "commander";
import { InputError } from "../../contracts/errors.js";
import { toLangChain } from "../../contracts/parse-message.js";
import { findWorkflow } from "../../runtime/runtime.js";
import { workflows } from "../../workflows/index.js";
import { drive } from "../drive.js";
import { readConversations } from "../read-conversations.js";
import type { JsonFlag } from "../terminal.js";

export const runCommand = new Command("run")
  .description("run a conversation through a workflow, until the turn is done or waiting")
  .argument("<workflow>", workflows.map(({ name }) => name).join(", "))
  .argument("<file>", "messages as JSON or JSON Lines, or one message as plain text")
  .option("--session <id>", "name the new session")
  .action(async (name: string, file: string, flags: JsonFlag & { session?: string }) => {
    findWorkflow(workflows, name);
    const [conversation, ...more] = await readConversations(file);
    if (!conversation || more.length > 0) {
      throw new InputError(
        `${file} holds ${more.length + 1} conversations, and a session is one. Split the file.`,
      );
    }
    const { messages, context } = conversation;
    const start = { messages: messages.map(toLangChain), context, sessionId: flags.session };
    await drive((runtime) => runtime.start(name, start), flags);
  });
