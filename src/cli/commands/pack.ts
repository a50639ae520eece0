import { Command } from "commander";
import { DEFAULT_BUDGET } from "../../contracts/define-workflow.js";
import type { PackFlags } from "../show-packets.js";
import { wholeNumber } from "../whole-number.js";

export const packCommand = new Command("pack")
  .description("compile a packet from each conversation of a file, with no model or database")
  .argument("<file>", "conversations as JSON or JSON Lines, or one message as plain text")
  .option("--goal <text>", "what the receiver is to do, for records with no goal of their own")
  .option("--budget <tokens>", "the ceiling on each packet", wholeNumber, DEFAULT_BUDGET)
  .option("--explain", "say why each item is in or out")
  .action(async (file: string, flags: PackFlags) => {
    const { showPackets } = await import("../show-packets.js");
    await showPackets(file, flags);
  });
