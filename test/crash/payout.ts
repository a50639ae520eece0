import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { defineEffect, defineWorkflow } from "../../src/contracts/define-workflow.js";
import { addToOutbox, addToOutboxOnce } from "../../src/workflows/outbox.js";

/**
 * A small workflow for tests across processes: three model calls, two roles in parallel, an approval and an effect.
 * `wire` is not idempotent, and `refund` is. All that it does is written to files in BATON_DATA_DIR.
 */
export function payoutWorkflow({ pass = holdIfAsked, ...overrides } = {}) {
  const effect = (name, idempotent, write) =>
    defineEffect({
      name,
      description: "Pay out.",
      schema: z.object({ amount: z.number() }),
      risk: "money",
      idempotent,
      precondition: (_, { context }) => pass("precondition", context),
      async run(args, call) {
        note("attempts", { id: call.sessionId, pid: process.pid });
        await pass("before-effect", call.context);
        await write(name, args, call);
        await pass("after-effect", call.context);
        return "paid";
      },
    });
  const check = async (_, { context }) => {
    await pass("role", context);
    return { summary: "Nothing stands against it." };
  };

  return defineWorkflow({
    name: "payout",
    context: z.object({ id: z.string(), holdAt: z.string().optional(), delayMs: z.number().optional() }),
    facts: { "request.note": { schema: z.string(), about: "A note on the payout" } },
    roles: {
      checker: { purpose: "Check the payee.", run: check },
      payer: {
        purpose: "Propose the payout.",
        proposes: [effect("wire", false, addToOutbox), effect("refund", true, addToOutboxOnce)],
      },
    },
    route: ({ results, after }) => (after === "message" && !("payer" in results) ? undefined : { to: [] }),
    standIn,
    ...overrides,
  });
}

/** What starts a session. With `holdAt`, the first process to get there waits until the test releases it. */
export function payout(id, { effect = "wire", ...context } = {}) {
  const messages = [{ role: "user", content: `Pay 30 by ${effect} for <${id}>.` }];
  return { sessionId: id, messages, context: { id, ...context } };
}

export const MODEL_CALLS = ["findings", "route", "return_packet"];

/** Stands in each of the model's answers, so that it can be seen in what is stored. */
export const markOf = (output) => `the answer to ${output}`;

function standIn({ output, user }) {
  const [, name, id] = /by (\w+) for <(.+?)>/.exec(user) ?? [];
  note("model-calls", { id, output });
  const mark = markOf(output);
  const answers = {
    findings: { facts: [{ key: "request.note", value: mark, quote: "Pay 30" }] },
    route: { why: mark, handoffs: ["checker", "payer"].map((role) => ({ role, goal: "Pay out." })) },
    return_packet: { summary: mark, effects: [{ name, args: { amount: 30 }, reason: "Asked." }] },
  };
  return { output: answers[output] };
}

const inDataDir = (name) => join(process.env.BATON_DATA_DIR, name);

export function note(file, entry) {
  appendFileSync(inDataDir(`${file}.jsonl`), `${JSON.stringify(entry)}\n`);
}

export function notesIn(file) {
  const path = inDataDir(`${file}.jsonl`);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

export const timesPaid = (id) => notesIn("outbox").filter(({ sessionId }) => sessionId === id).length;

export const modelCallsOf = (id) =>
  notesIn("model-calls").flatMap((call) => (call.id === id ? call.output : []));

export const isHeld = (id) => existsSync(inDataDir(`${id}.held`));

export const markHeld = (id) => writeFileSync(inDataDir(`${id}.held`), "");

export const release = (id) => writeFileSync(inDataDir(`${id}.released`), "");

async function holdIfAsked(place, { id, holdAt, delayMs }) {
  if (delayMs && place.endsWith("-effect")) await sleep(delayMs);
  if (place === holdAt) await hold(id);
}

/** The first to get here waits until the test releases it. */
export async function hold(id) {
  if (isHeld(id)) return;
  const released = inDataDir(`${id}.released`);
  markHeld(id);
  while (!existsSync(released)) await sleep(20);
}
