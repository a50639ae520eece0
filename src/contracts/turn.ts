import { z } from "zod";
import { Decision } from "./decision.js";
import { Time } from "./time.js";

/** Words for the user, from a role or from staff. */
const Reply = z.object({
  handoffId: z.string(),
  text: z.string(),
  /** The effects that have to run before these words are true. */
  assumes: z.array(z.string()),
  /** A `streamed` reply reached the user as it was written, and is not yet in the history. */
  status: z.enum(["waiting", "streamed", "given"]),
});
export type Reply = z.infer<typeof Reply>;

export const isAsking = (text: string) => /[?？]/.test(text);

/** What the user has been asked to confirm. */
const Confirmation = z.object({
  effectIds: z.array(z.string()),
  at: Time,
  /** The place in the history of the one message that can answer it. */
  answerAt: z.int(),
  /** That message agrees in more words than code can judge, so the role that proposed them is to read it. */
  isBeingRead: z.boolean(),
  /** It went out beside a question on something else, so no yes can be taken for an answer to it. */
  isAmbiguous: z.boolean().optional(),
});

/** The time from one message of the user's to the next. The work itself is in the session's tasks. */
export const Turn = z.object({
  number: z.int(),
  /** The latest thing to have happened. */
  after: z.enum(["message", "return", "effect", "decision"]),
  /** Whether somebody has been chosen to deal with the user's message. */
  isRouted: z.boolean(),
  /** Whether the user has had any reply to it. */
  isAnswered: z.boolean(),
  decision: Decision.nullable(),
  /** Why staff's latest answer was not taken. It is shown with the question, which goes on waiting. */
  refusal: z.string().nullish(),
  spent: z.object({ hops: z.int(), tokens: z.int(), repeats: z.int() }),
  replies: z.array(Reply),
  confirmation: Confirmation.nullable(),
  /** The questions to the user on which the turn before ended. */
  askedBefore: z.array(z.object({ role: z.string(), about: z.string(), times: z.int() })),
  /** Set once nothing is left to do but reply. */
  ending: z
    .object({ status: z.enum(["done", "failed"]), reply: z.string().nullable(), why: z.string() })
    .nullable(),
  /** What the user was told when the run last stopped. */
  reply: z.string().nullable(),
});
export type Turn = z.infer<typeof Turn>;

/** A turn that is taken up again after a pause has a reply still to give, and its budgets start afresh. */
export const REOPENED = { reply: null, spent: { hops: 0, tokens: 0, repeats: 0 } };

export function newTurn(number: number): Turn {
  return {
    ...REOPENED,
    number,
    after: "message",
    isRouted: false,
    isAnswered: false,
    decision: null,
    refusal: null,
    replies: [],
    confirmation: null,
    askedBefore: [],
    ending: null,
  };
}
