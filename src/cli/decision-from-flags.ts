import { z } from "zod";
import { DECISIONS, Decision, DecisionType } from "../contracts/decision.js";
import { InputError, parseInput } from "../contracts/errors.js";
import { ownFieldsOf, readOwnFields } from "../ledger/decision-fields.js";

export interface DecisionFlags {
  as: string;
  reason?: string;
  set?: string[];
}

type Pair = [key: string, value: string];

/** A kind of decision as it is typed on the command line. */
export const asArgument = (type: DecisionType) => type.replaceAll("_", "-");

/** Arguments, facts and results stay text here, since only the workflow's schemas say which are to be read as JSON. */
export function decisionFromFlags(escalationId: string, type: DecisionType, flags: DecisionFlags): Decision {
  const pairs = (flags.set ?? []).map(splitPair);
  const keys = pairs.map(([key]) => key);
  const mayRepeat = (key: string) => type === "take_over" && key === "constraint";
  const repeated = keys.find((key, index) => !mayRepeat(key) && keys.indexOf(key) < index);
  if (repeated) throw new InputError(`--set gives ${repeated} twice. Give it once.`);
  if (!flags.as.trim()) throw new InputError("--as needs the name of who decides.");

  const decided = { type, escalationId, by: flags.as, reason: flags.reason?.trim() || undefined };
  const fields = OVERRIDES[type]?.read(pairs, flags) ?? bySchema(type, pairs);
  return parseInput(Decision, { ...fields, ...decided }, "The decision");
}

function splitPair(pair: string): Pair {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!key) throw new InputError(`--set takes KEY=VALUE, and got "${pair}".`);
  return [key.trim(), value];
}

function none(pairs: Pair[]): object {
  if (pairs.length > 0)
    throw new InputError("approve and reject take no --set. To change arguments, use edit.");
  return {};
}

function edit(pairs: Pair[]): object {
  if (pairs.length === 0) throw new InputError("edit needs the changed arguments, as --set NAME=VALUE.");
  return { args: Object.fromEntries(pairs) };
}

function answer(pairs: Pair[], { reason }: DecisionFlags): object {
  const {
    text = pairs.length === 0 ? reason : undefined,
    happened,
    "rule-for": side,
    ...facts
  } = Object.fromEntries(pairs);
  return { text, facts, side, happened: parseInput(z.stringbool().optional(), happened, "--set happened") };
}

function takeOver(pairs: Pair[]): object {
  const unknown = pairs.find(([key]) => !/^(result(\..+)?|reply|next|constraint|grant)$/.test(key));
  if (unknown) {
    throw new InputError(`take-over sets result, reply, next, constraint or grant, and not "${unknown[0]}".`);
  }
  const { result, reply, next, grant } = Object.fromEntries(pairs);
  const fields = pairs.flatMap(([key, value]) =>
    key.startsWith("result.") ? [[key.slice("result.".length), value]] : [],
  );
  if (result !== undefined && fields.length > 0) {
    throw new InputError("Give the result whole or field by field, not both.");
  }
  const constraints = pairs.filter(([key]) => key === "constraint").map(([, value]) => value);
  const [kind, name] = grant?.split(/:(.*)/) ?? [];
  return {
    result: fields.length > 0 ? Object.fromEntries(fields) : result,
    reply,
    next,
    // An empty `constraint=` lifts those that were set earlier.
    constraints: constraints.length > 0 ? constraints.filter(Boolean) : undefined,
    grant: grant === undefined ? undefined : { kind, name },
  };
}

/** A kind with no reader of its own takes each field of its schema as `--set FIELD=VALUE`. */
function bySchema(type: DecisionType, pairs: Pair[]): object {
  const names = ownFieldsOf(type).map(({ name }) => name);
  const unknown = pairs.find(([key]) => !names.includes(key));
  if (unknown)
    throw new InputError(
      `${asArgument(type)} sets ${names.join(", ") || "nothing"}, and not "${unknown[0]}".`,
    );
  return readOwnFields(type, Object.fromEntries(pairs));
}

/** What `--set` takes, and what that means. */
type HelpRow = [setting: string, about: string];

interface Override {
  read(pairs: Pair[], flags: DecisionFlags): object;
  help: HelpRow[];
}

/** The kinds whose `--set` does not simply name the fields of their schema. */
const OVERRIDES: Partial<Record<DecisionType, Override>> = {
  approve: { read: none, help: [] },
  reject: { read: none, help: [] },
  edit: { read: edit, help: [["NAME=VALUE", "an argument of the effect, which is then approved"]] },
  answer: {
    read: answer,
    help: [
      ["text=WORDS", "words for the role that is stuck"],
      ["FACT=VALUE", "a fact of the workflow's, which is then confirmed"],
      ["rule-for=ROLE", "the side of a conflict that you rule for"],
      ["happened=yes|no", "whether an effect in doubt took hold"],
    ],
  },
  take_over: {
    read: takeOver,
    help: [
      ["reply=WORDS", "words for the user"],
      ["next=ROLE", "the role that goes next"],
      ["result=JSON", "the step's result, or result.FIELD=VALUE; runs no effect"],
      ["constraint=WORDS", "binds later handoffs; may be repeated"],
      ["grant=KIND:NAME", "read:TOOL, decide:EFFECT or edit:DRAFT"],
    ],
  },
};

function helpBySchema(type: DecisionType): HelpRow[] {
  const fields = ownFieldsOf(type).map(
    ({ name, placeholder, about, isRequired }): HelpRow => [
      `${name}=${placeholder}`,
      [about, !isRequired && "(optional)"].filter(Boolean).join(" "),
    ],
  );
  return [["", DECISIONS[type].about], ...fields];
}

export function setHelp(): string {
  const rows = DecisionType.options.flatMap((type) =>
    (OVERRIDES[type]?.help ?? helpBySchema(type)).map(([setting, about], index) => ({
      kind: index === 0 ? asArgument(type) : "",
      setting,
      about,
    })),
  );
  const widest = (column: "kind" | "setting") => Math.max(...rows.map((row) => row[column].length));
  const lines = rows.map(({ kind, setting, about }) =>
    `  ${kind.padEnd(widest("kind"))}  ${setting && `${setting.padEnd(widest("setting"))}  `}${about}`.trimEnd(),
  );
  return ["\nWhat --set takes:", ...lines].join("\n");
}
