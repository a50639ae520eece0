import { isCancel, log, select, text } from "@clack/prompts";
import { DECISIONS, type DecisionType } from "../contracts/decision.js";
import { InputError } from "../contracts/errors.js";
import { type Escalation, labelOf, partiesTo, valueInWords } from "../contracts/escalation.js";
import { ownFieldsOf } from "../ledger/decision-fields.js";
import { words } from "../ledger/replay/wording.js";
import type { RunResult } from "../runtime/run-result.js";
import { decisionFromFlags } from "./decision-from-flags.js";
import { showProgress } from "./show/progress.js";
import { inline } from "./terminal.js";
import { withRuntime } from "./with-runtime.js";

/** A key of `--set`, and the words that ask for its value. */
type Field = [key: string, prompt: string];

/** Asks for a decision and carries it out. Returns nothing if the person leaves it for later. */
export async function askDecision(escalation: Escalation): Promise<RunResult | undefined> {
  const options = escalation.options.map((value) => ({ value, ...promptFor(value, escalation) }));
  // "decide later" comes first, so that a stray Enter approves nothing.
  const type = await select<DecisionType | null>({
    message: inline(escalation.question),
    options: [{ value: null, label: "decide later" }, ...options],
  });
  if (isCancel(type) || type === null) return undefined;

  const set = await askFields(promptFor(type, escalation).fields);
  const reason = set && type !== "approve" ? await text({ message: "Reason (optional)" }) : "";
  if (!set || isCancel(reason)) return askDecision(escalation);

  try {
    const as = process.env.USER || process.env.USERNAME || "terminal";
    const decision = decisionFromFlags(escalation.id, type, { as, reason, set });
    return await withRuntime((runtime) => runtime.decide(decision), { onEvent: showProgress });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    log.error(inline(error.message));
    return askDecision(escalation);
  }
}

/** How one kind of decision is offered, and what is then asked for. */
interface Prompt {
  label: string;
  hint?: string;
  fields: Field[];
}

/** The kinds that are asked for in words of their own, and not by the fields of their schema. */
const OVERRIDES: Partial<Record<DecisionType, (escalation: Escalation) => Prompt>> = {
  approve: ({ effect }) => ({ label: effect ? "approve" : "approve: try again", fields: [] }),
  reject: ({ effect }) => ({ label: effect ? "reject" : "reject: give up", fields: [] }),
  edit({ effect }) {
    const editable = effect?.arguments.filter(({ name }) => effect.editable?.includes(name) ?? true) ?? [];
    const fields = editable.map(
      (each): Field => [
        each.name,
        `${labelOf(each)} (Enter keeps ${each.basis === "draft" ? "the draft" : valueInWords(each)})`,
      ],
    );
    return { label: "edit, and approve as edited", fields };
  },
  answer(escalation) {
    if (escalation.reason === "in_doubt")
      return { label: "answer", fields: [["happened", "Did it take hold? (yes or no)"]] };
    const sides = partiesTo(escalation).map(({ role }) => role);
    const side: Field[] =
      sides.length > 0 ? [["rule-for", `The side that you rule for (${sides.join(" or ")})`]] : [];
    return { label: "answer", fields: [...side, ["text", "Your answer"]] };
  },
  take_over: () => ({
    label: "take over",
    fields: [
      ["reply", "A reply to the user (optional)"],
      ["next", "The role that goes next (optional)"],
      ["constraint", "A constraint on later handoffs (optional)"],
      ["result", "The step's result, as JSON. It runs no effect (optional)"],
      ["grant", "An authority for one handoff, such as read:TOOL (optional)"],
    ],
  }),
};

function promptFor(type: DecisionType, escalation: Escalation): Prompt {
  const override = OVERRIDES[type];
  if (override) return override(escalation);
  const fields = ownFieldsOf(type).map(
    ({ name, about, placeholder, isRequired }): Field => [
      name,
      `${about ?? name} (${placeholder}${isRequired ? "" : ", optional"})`,
    ],
  );
  return { label: words(type), hint: DECISIONS[type].about, fields };
}

/** The fields that were filled in, as `KEY=VALUE`, or nothing if the person backs out. */
async function askFields(fields: Field[]): Promise<string[] | undefined> {
  const pairs: string[] = [];
  for (const [key, prompt] of fields) {
    const value = await text({ message: inline(prompt) });
    if (isCancel(value)) return undefined;
    if (value) pairs.push(`${key}=${value}`);
  }
  return pairs;
}
