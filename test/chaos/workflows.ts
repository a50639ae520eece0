import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { remoteAgent } from "../../src/a2a/index.js";
import { defineEffect, defineWorkflow } from "../../src/contracts/define-workflow.js";
import { addToOutbox, addToOutboxOnce } from "../../src/workflows/outbox.js";
import { hold, isHeld, markHeld, note } from "../crash/payout.js";

export const ONE_APPROVER_UP_TO = 100;
export const REMOTE_AMOUNT = 500;
export const REMOTE_TOKEN = "desk-0123456789-0123456789";

/** On each side of the moment that an effect takes hold, so that faults often land there. */
const DELAY_MS = 400;
const limits = { callWithin: "3s" };

/** Notes that a session has got to a place. The first call to get there hangs, if the session's plan says so. */
async function pass(place, { id, hang }, signal) {
  const noteStep = (step) => note("steps", { sessionId: id, step, pid: process.pid, at: Date.now() });
  noteStep(place);
  if (hang?.at === place && !isHeld(id)) {
    noteStep("hang");
    if (hang.until === "cancelled") await hold(id);
    else markHeld(id);
    if (hang.until === "overdue") await once(signal, "abort");
    if (hang.until === "never") {
      noteStep(`never past ${place}`);
      await new Promise(() => {});
    }
  }
  noteStep(`past ${place}`);
}

const effect = (name, idempotent, write) =>
  defineEffect({
    name,
    description: "Pay out.",
    schema: z.object({ amount: z.number() }),
    risk: "money",
    amount: ({ amount }) => amount,
    twoApprovers: { above: ONE_APPROVER_UP_TO },
    idempotent,
    precondition: (_, call) => passIn(call, "precondition"),
    async run(args, call) {
      await passIn(call, "before-effect");
      await sleep(DELAY_MS);
      await write(name, args, call);
      await sleep(DELAY_MS);
      await passIn(call, "after-effect");
      return "paid";
    },
  });
const passIn = ({ sessionId, context, signal }, place) => pass(place, { ...context, id: sessionId }, signal);
const wire = effect("wire", false, addToOutbox);
const refund = effect("refund", true, addToOutboxOnce);

const lookUp = tool(
  (_, { context, signal }) => pass("tool", context, signal).then(() => "In good standing."),
  {
    name: "look_up",
    description: "Look up the payee.",
    schema: z.object({}),
  },
);

const proposing = (name, amount) => ({
  summary: "Due.",
  effects: [{ name, args: { amount }, reason: "Asked." }],
});
const handingTo =
  (role) =>
  ({ after }) => ({ to: after === "message" ? [role] : [] });

/** Three model calls, two roles in parallel, a tool, one or two approvals and an effect. */
export const payout = defineWorkflow({
  name: "payout",
  context: z.object({ id: z.string(), hang: z.object({ at: z.string(), until: z.string() }).nullable() }),
  facts: { "request.note": { schema: z.string(), about: "A note on the payout" } },
  roles: {
    checker: {
      purpose: "Check the payee.",
      tools: [lookUp],
      run: async (_, { call }) => ({ summary: await call(lookUp, {}) }),
    },
    payer: { purpose: "Propose the payout.", proposes: [wire, refund] },
  },
  route: ({ after }) => (after === "message" ? undefined : { to: [] }),
  standIn({ output, user }) {
    const [, amount, name] = /Pay (\d+) by (\w+)/.exec(user) ?? [];
    const answers = {
      findings: { facts: [{ key: "request.note", value: "A payout", quote: "Pay" }] },
      route: { why: "Asked.", handoffs: ["checker", "payer"].map((role) => ({ role, goal: "Pay out." })) },
      return_packet: proposing(name, Number(amount)),
    };
    return { output: answers[output] };
  },
  limits,
});

/** Leaves the payout to `bank`, which another process serves at `origin`. */
export const desk = (origin) =>
  defineWorkflow({
    name: "desk",
    roles: {
      finance: {
        purpose: "Have the bank pay.",
        ...remoteAgent({ url: `${origin}/api/a2a/bank`, token: REMOTE_TOKEN, waitForStaff: "2s" }),
      },
    },
    route: handingTo("finance"),
    limits,
  });

export const bank = defineWorkflow({
  name: "bank",
  roles: { teller: { purpose: "Pay.", proposes: [wire], run: () => proposing("wire", REMOTE_AMOUNT) } },
  route: handingTo("teller"),
  limits,
});
