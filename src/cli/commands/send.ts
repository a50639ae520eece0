import { Command } from "commander";
import { parseUserContent } from "../../runtime/mailbox.js";
import { drive } from "../drive.js";
import { readAttachment } from "../files.js";
import { enqueue, queueOption, wantsQueue } from "../queue-flag.js";
import type { JsonFlag } from "../terminal.js";

export const sendCommand = new Command("send")
  .description("add the user's next message to a session")
  .argument("<session>", "the session's id")
  .argument("<text>", "what the user says")
  .option(
    "--attach <file>",
    "a picture or a file to send with it; may be repeated",
    (file, files: string[] = []) => [...files, file],
  )
  .addOption(queueOption())
  .action(async (session: string, text: string, flags: JsonFlag & { attach?: string[] }) => {
    const files = await Promise.all(flags.attach?.map(readAttachment) ?? []);
    const content = files.length > 0 ? [text, ...files].filter(Boolean) : text;
    parseUserContent(content);
    if (wantsQueue(flags)) return enqueue((mailbox) => mailbox.send(session, content), flags);
    return drive((runtime) => runtime.send(session, content), flags);
  });
