import { z } from "zod";
import { DecisionType } from "./decision.js";

/** `converse` is starting a session and sending it messages. `delegate` is giving a workflow tasks over A2A. */
export const Action = z.enum([...DecisionType.options, "converse", "delegate"]);
export type Action = z.infer<typeof Action>;

/** A person, and what they may do. Whatever is left out is not restricted. */
export const Approver = z.strictObject({
  name: z.string().trim().min(1, "must not be empty").max(200),
  /** The largest `amount` of an effect that they may approve. */
  limit: z.number().nonnegative().optional(),
  workflows: z.array(z.string()).optional(),
  /** With none, they may only read. */
  may: z.array(Action).optional(),
});
export type Approver = z.infer<typeof Approver>;

/** Whether a name was proved by a credential, or taken on trust. */
export const Identity = z.enum(["asserted", "authenticated"]);
export type Identity = z.infer<typeof Identity>;

/** Whether this is another system, which sees its own tasks and nothing else. */
export function onlyDelegates({ may = [] }: Approver): boolean {
  return may.length > 0 && may.every((action) => action === "delegate");
}

/** Why an act is beyond a person's authority, or nothing if it is within it. With no `action`, it is reading. */
export function beyondAuthority(
  { name, limit, workflows, may }: Approver,
  { workflow, action, amount }: { workflow: string; action?: Action; amount?: number },
): string | undefined {
  if (workflows && !workflows.includes(workflow)) return `${name} has no authority in ${workflow}`;
  if (action && may && !may.includes(action)) return `${name} may not ${action.replace("_", " ")}`;
  if (limit === undefined || amount === undefined || Math.abs(amount) <= limit) return undefined;
  return `${Number.isNaN(amount) ? "the amount is unknown, and may be" : `${amount} is`} over ${name}'s limit of ${limit}`;
}
