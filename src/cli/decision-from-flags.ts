import { z } from "zod";
import { Decision, type DecisionType } from "../contracts/decision.js";
import { InputError, parseInput } from "../contracts/errors.js";

export interface DecisionFlags {
  as: string;
  reason?: string;
  set?: string[];
}

type Pair = [key: string, value: string];

/** Values stay text here. The schema that each must meet says whether it is to be read as JSON. */
export function decisionFromFlags(escalationId: string, type: DecisionType, flags: DecisionFlags): Decision {
  const pairs = (flags.set ?? []).map(splitPair);
  const keys = pairs.map(([key]) => key);
  const repeated = keys.find((key, index) => key !== "constraint" && keys.indexOf(key) < index);
  if (repeated) throw new InputError(`--set gives ${repeated} twice. Give it once.`);
  if (!flags.as.trim()) throw new InputError("--as needs the name of who decides.");

  const decided = { type, escalationId, by: flags.as, reason: flags.reason?.trim() || undefined };
  return parseInput(Decision, { ...FIELDS[type](pairs, flags), ...decided }, "The decision");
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
  const { text = pairs.length === 0 ? reason : undefined, happened, ...facts } = Object.fromEntries(pairs);
  return { text, facts, happened: parseInput(z.stringbool().optional(), happened, "--set happened") };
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
  const [kind, name] = grant?.split(":") ?? [];
  return {
    result: fields.length > 0 ? Object.fromEntries(fields) : result,
    reply,
    next,
    // An empty `constraint=` lifts those that were set earlier.
    constraints: constraints.length > 0 ? constraints.filter(Boolean) : undefined,
    grant: grant === undefined ? undefined : { kind, name },
  };
}

const FIELDS: Record<DecisionType, (pairs: Pair[], flags: DecisionFlags) => object> = {
  approve: none,
  reject: none,
  edit,
  answer,
  take_over: takeOver,
};

export const SET_HELP = `
What --set takes:
  edit       NAME=VALUE        an argument of the effect, which is then approved
  answer     text=WORDS        words for the role that is stuck
             FACT=VALUE        a fact of the workflow's, which is then confirmed
             happened=yes|no   whether an effect in doubt took hold
  take-over  reply=WORDS       words for the user
             next=ROLE         the role that goes next
             result=JSON       the step's result, or result.FIELD=VALUE for each
             constraint=WORDS  binds later handoffs; may be repeated
             grant=KIND:NAME   read:TOOL, decide:EFFECT or edit:DRAFT`;
