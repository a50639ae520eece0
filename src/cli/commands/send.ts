import { Command } from "commander";
import { drive } from "../drive.js";
import type { JsonFlag } from "../terminal.js";

export const sendCommand = new Command("send")
  .description("add the user's next message to a session")
  .argument("<session>")
  .argument("<text>")
  .action((session: string, text: string, flags: JsonFlag) =>
    drive((runtime) => runtime.send(session, text), flags),
  );
