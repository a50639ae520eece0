import { Command } from "commander";
import { drive } from "../drive.js";
import type { JsonFlag } from "../terminal.js";

export const resumeCommand = new Command("resume")
  .description("carry a session on after a crash, or show where it stands")
  .argument("<session>", "the session's id")
  .action((session: string, flags: JsonFlag) => drive((runtime) => runtime.resume(session), flags));
