import { isCancel, log, select, text } from "@clack/prompts";
import type { DecisionType } from "../contracts/decision.js";
import { InputError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { RunResult } from "../runtime/run-result.js";
import { decisionFromFlags, SET_HELP } from "./decision-from-flags.js";
import { showProgress } from "./show-progress.js";
import { inline } from "./terminal.js";
import { withRuntime } from "./with-runtime.js";

/** Asks for a decision and carries it out. Returns nothing if the person leaves it for later. */
export async function askDecision(escalation: Escalation): Promise<RunResult | undefined> {
  const options = escalation.options.map((value) => ({ value, label: value.replace("_", " ") }));
  // "later" comes first, so that a stray Enter approves nothing.
  const type = await select<DecisionType | "later">({
    message: inline(escalation.question),
    options: [{ value: "later", label: "decide later" }, ...options],
  });
  if (isCancel(type) || type === "later") return undefined;

  const set = type === "approve" || type === "reject" ? [] : await askPairs();
  const reason =
    set && (type === "approve" ? "" : await text({ message: "Reason (optional)", defaultValue: "" }));
  if (!set || isCancel(reason)) return askDecision(escalation);

  try {
    const as = process.env.USER || process.env.USERNAME || "terminal";
    const decision = decisionFromFlags(escalation.id, type, { as, reason, set });
    return await withRuntime((runtime) => runtime.decide(decision), showProgress);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    log.error(inline(error.message));
    return askDecision(escalation);
  }
}

async function askPairs(): Promise<string[] | undefined> {
  log.message(SET_HELP.trim().split("\n").slice(1).join("\n"));
  const pairs: string[] = [];
  while (true) {
    const pair = await text({ message: "KEY=VALUE, or nothing when you have finished", defaultValue: "" });
    if (isCancel(pair)) return undefined;
    if (!pair) return pairs;
    pairs.push(pair);
  }
}
