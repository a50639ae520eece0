import type { Context } from "hono";
import { z } from "zod";
import { describeIssues, parseInput } from "../contracts/errors.js";
import { daysInOrder, InboxQuery, SessionQuery } from "../runtime/queries.js";

const { q, limit, offset, status, since, until } = SessionQuery.shape;
const { reason, risk } = InboxQuery.shape;

const ListFilter = z.object({
  q,
  workflow: z.string().optional(),
  limit: z.preprocess((text) => text && Number(text), limit),
  offset: z.preprocess((text) => text && Number(text), offset),
});

export const SessionFilter = ListFilter.extend({ status, since, until }).check(daysInOrder);
export type SessionFilter = z.infer<typeof SessionFilter>;

export const InboxFilter = ListFilter.extend({ reason, risk, claimed: z.enum(["me", "nobody"]).optional() });
export type InboxFilter = z.infer<typeof InboxFilter>;

/** A form sends its empty fields too, and they mean "any". */
const givenIn = (c: Context) => Object.entries(c.req.query()).filter(([, value]) => value.trim() !== "");

/** The API refuses a bad value, and a mistyped name too. */
export function queryOf<Schema extends z.ZodObject>(c: Context, schema: Schema): z.output<Schema> {
  return parseInput(schema.strict(), Object.fromEntries(givenIn(c)), "The query") as z.output<Schema>;
}

/** A page does without the part of its filter that cannot be used, and says why. A link may carry any other name. */
export function filterOf<Schema extends z.ZodObject>(c: Context, schema: Schema) {
  const { data, error } = schema.safeParse(Object.fromEntries(givenIn(c)));
  if (!error) return { filter: data };
  // The one issue that has no path is that of two days in the wrong order.
  const wrong = error.issues.flatMap(({ path }) => path[0] ?? ["since", "until"]);
  const rest = givenIn(c).filter(([name]) => !wrong.includes(name));
  return {
    filter: schema.safeParse(Object.fromEntries(rest)).data ?? schema.parse({}),
    why: describeIssues(error),
  };
}
