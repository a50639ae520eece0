import { Command } from "commander";
import { drive } from "../drive.js";
import type { JsonFlag } from "../terminal.js";

export const cancelCommand = new Command("cancel")
  .description("stop a session for good, and withdraw what it has pending")
  .argument("<session>", "the session's id")
  .action((session: string, flags: JsonFlag) => drive((runtime) => runtime.cancel(session), flags));
