import { Argument, Command } from "commander";
import { DecisionType } from "../../contracts/decision.js";
import { asArgument, type DecisionFlags, decisionFromFlags, setHelp } from "../decision-from-flags.js";
import { drive } from "../drive.js";
import { enqueue, queueOption, wantsQueue } from "../queue-flag.js";
import type { JsonFlag } from "../terminal.js";

export const decideCommand = new Command("decide")
  .description("settle a question from the inbox, and carry its session on")
  .argument("<id>", "the question's id")
  .addArgument(new Argument("<decision>", "what is decided").choices(DecisionType.options.map(asArgument)))
  .requiredOption("--as <name>", "who decides, for the ledger")
  .option("--reason <text>", "why")
  .option("--set <key=value>", "see below; may be repeated", (pair, pairs: string[] = []) => [...pairs, pair])
  .addOption(queueOption())
  .addHelpText("after", setHelp())
  .action((id: string, type: string, flags: DecisionFlags & JsonFlag) => {
    const decision = decisionFromFlags(id, DecisionType.parse(type.replaceAll("-", "_")), flags);
    if (wantsQueue(flags)) return enqueue((mailbox) => mailbox.decide(decision), flags);
    return drive((runtime) => runtime.decide(decision), flags);
  });
