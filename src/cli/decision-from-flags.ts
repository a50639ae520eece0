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
  const decided = { type, escalationId, by: flags.as, reason: flags.reason || undefined };
  return parseInput(Decision, { ...decided, ...FIELDS[type](pairs, flags) }, "The decision");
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

const FIELDS: Record<DecisionType, (pairs: Pair[], flags: DecisionFlags) => object> = {
  approve: none,
  reject: none,
  edit: (pairs) => ({ args: Object.fromEntries(pairs) }),
  answer(pairs, { reason }) {
    const { text = pairs.length === 0 ? reason : undefined, happened, ...facts } = Object.fromEntries(pairs);
    return {
      text,
      facts,
      happened: { true: true, yes: true, false: false, no: false }[happened ?? ""] ?? happened,
    };
  },
  take_over(pairs) {
    const fields = pairs
      .filter(([key]) => key.startsWith("result."))
      .map(([key, value]) => [key.slice(7), value]);
    const constraints = pairs.filter(([key]) => key === "constraint").map(([, value]) => value);
    const { grant, ...rest } = Object.fromEntries(
      pairs.filter(([key]) => !/^(result\.|constraint$)/.test(key)),
    );
    const [kind, name] = grant?.split(":") ?? [];
    return {
      ...rest,
      ...(fields.length > 0 && { result: Object.fromEntries(fields) }),
      ...(constraints.length > 0 && { constraints: constraints.filter(Boolean) }),
      ...(grant !== undefined && { grant: { kind, name } }),
    };
  },
};

export const SET_HELP = `
What --set takes:
  edit        any argument of the effect, such as amount=20. The effect is approved as edited.
  answer      text=WORDS, a fact such as request.orderId=A-1047, or for an effect in doubt happened=true|false
  take-over   result=JSON or result.FIELD=VALUE, reply=WORDS, next=ROLE, constraint=WORDS (repeatable),
              grant=read:TOOL, grant=decide:EFFECT or grant=edit:DRAFT`;
