import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { defineEffect, defineWorkflow } from "../../../src/index.js";

// The stored sessions came from these workflows and steps, so what they do may never change. Every role and rule
// is a function of its input alone, and reads nothing in a packet or a prompt but plain values.

/** All that lies outside a session. */
export interface World {
  now: number;
  modelIsDown: boolean;
  /** The effects that have run, and the code roles that have. */
  effects: { name: string; args: object }[];
  roles: string[];
}

export type Step =
  | { do: "start" | "send"; text: string; queued?: true; modelIsDown?: true }
  | { do: "decide"; on: string; decision: { type: string }; queued?: true }
  | { do: "resume"; minutesLater?: number };

/** Where the last step of `before` was cut off. */
export interface Crash {
  /** The node that was next to run. `roles` stands for all those of one fan-out. */
  at: "intake" | "controller" | "roles" | "review" | "human" | "execute" | "reply";
  /** How many times the step had come to that node, with this one. Default: 1. */
  visit?: number;
  /** What had been stored of the node's work, short of its checkpoint. A list names the roles that had returned. */
  stored?: "resume value" | "claim" | "outcome" | "writes" | string[];
  /** The events of the node before it had yet to be copied to the ledger's table. */
  uncopied?: true;
}

export interface Scenario {
  workflow(world: World): ReturnType<typeof defineWorkflow>;
  /** How the session was brought to its state. */
  before: Step[];
  crash?: Crash;
  /** The steps that finish it. */
  after: Step[];
}

const start = (text = "Go.", more = {}): Step => ({ do: "start", text, ...more });
const send = (text, more = {}): Step => ({ do: "send", text, ...more });
const decide = (on, type, more = {}): Step => ({ do: "decide", on, decision: { type, ...more } });
const queued = (step): Step => ({ ...step, queued: true });
const resume: Step = { do: "resume" };
const approve = decide("approval", "approve");
const goOn = decide("stuck", "approve");
const rule = decide("conflict", "answer", { text: "Two is right." });

/** A workflow whose code roles and one effect leave a trace in the world. A role that `pays` may propose the effect. */
function team(roles, { effect = {}, standIn = undefined, ...more } = {}) {
  return (world: World) => {
    const { run = () => "paid", ...declared } = effect as { run?: () => string };
    const pay = defineEffect({
      name: "pay",
      description: "Pay an amount.",
      schema: z.object({ amount: z.number() }),
      risk: "money",
      ...declared,
      run(args) {
        world.effects.push({ name: "pay", args });
        return run();
      },
    });
    const define = ([name, { pays, run, ...role }]) => {
      const traced = (envelope, kit) => {
        world.roles.push(name);
        return run(envelope, kit);
      };
      const proposes = pays ? [pay] : [];
      return [name, { purpose: `Act as ${name}.`, proposes, ...role, ...(run && { run: traced }) }];
    };
    const rules = (prompt) => {
      if (world.modelIsDown) throw new Error("no route to the model");
      return standIn(prompt);
    };
    return defineWorkflow({
      name: "desk",
      roles: Object.fromEntries(Object.entries(roles).map(define)),
      ...(standIn && { standIn: rules }),
      ...more,
    });
  };
}

/** Routing that takes each wave of roles in turn after "Go.", and answers any other message itself. */
const onGo =
  (...waves) =>
  ({ message, results, decision }) => {
    if (message !== "Go.") return { to: [], reply: "Nothing new." };
    const left = waves.map((wave) => [wave].flat().filter((role) => !(role in results)));
    return { to: left.find((wave) => wave.length > 0) ?? [], reply: decision?.text };
  };

const reading = (name, result) => tool(() => result, { name, description: "Look.", schema: z.object({}) });
const says = (word) => ({ run: () => ({ result: word, reply: `${word}.` }) });
const paying = (amount) => ({ effects: [{ name: "pay", args: { amount } }] });
const known = ({ facts }, key) => facts.findLast((fact) => fact.key === key)?.value;
const toolDown = { outcome: "failed", failure: "tool_failure", summary: "Down." };
const unsure = { outcome: "failed", failure: "needs_judgement", summary: "Unsure." };

const payer = {
  pays: true,
  run: ({ effects }) =>
    effects.length > 0
      ? { result: effects.map(({ status }) => status), reply: `The payment is ${effects.at(-1).status}.` }
      : { result: "due", ...paying(30), reply: "Paid." },
};
const paysOut = team({ payer });
const asksUser = team({ payer }, { effect: { confirmedBy: () => "user" } });
const timesOut = team(
  { payer },
  {
    effect: {
      run() {
        throw new Error("the bank timed out");
      },
    },
  },
);

const invoice = reading("invoice", { due: 30 });
const withNote = (due) => ({
  result: due,
  drafts: [{ name: "note", content: "谢谢, and thanks." }],
  effects: [{ name: "pay", args: { amount: due, note: "note" }, reason: "It is due." }],
  reply: "Paid, with a note.",
});
const invoicing = {
  facts: { "invoice.due": { schema: z.number(), from: invoice, ttl: "1h" } },
  effect: { schema: z.object({ amount: z.number(), note: z.string() }), draft: "note" },
};
const drafter = { pays: true, tools: [invoice], drafts: ["note"] };
const drafts = team(
  { payer: { ...drafter, run: async (_, kit) => withNote(JSON.parse(await kit.call(invoice, {})).due) } },
  invoicing,
);
const modelDrafts = team(
  { payer: { ...drafter, returns: z.number() } },
  {
    ...invoicing,
    standIn({ output, calls }) {
      if (output === "findings") return { output: { facts: [] } };
      if (calls.length === 0) return { calls: [{ name: "invoice", args: {} }] };
      return { output: { summary: "It is due.", ...withNote(30) } };
    },
  },
);

const modelJudges = team(
  { judge: { returns: z.string() } },
  {
    standIn: ({ user }) => ({
      output: user.includes("WAIVER-7") ? { summary: "Waived.", result: "waived", reply: "Waived." } : unsure,
    }),
  },
);

const oversteps = team(
  {
    clerk: {
      run: ({ constraints, effects }) => ({ result: constraints, ...(effects.length === 0 && paying(5)) }),
    },
    payer,
  },
  { route: onGo("clerk") },
);

const panel = (two) =>
  team(
    { one: says("Yes"), two },
    {
      route: onGo(["one", "two"]),
      conflict: ({ one, two }) => (one && two && one !== two ? `${one} against ${two}` : undefined),
    },
  );
const failsFirst = (failure, word) => ({
  run: ({ trigger }) => (trigger === "first_try" ? failure : { result: word, reply: `${word}.` }),
});

const booking = (more = {}) =>
  team(
    {
      booker: {
        needs: { required: ["guests"] },
        run: (envelope) => ({ result: known(envelope, "guests"), reply: "Booked." }),
      },
    },
    {
      facts: { guests: { schema: z.int(), ask: "How many guests?" } },
      standIn: ({ user }) => ({
        output: { facts: user.includes("140") ? [{ key: "guests", value: "140", quote: "140" }] : [] },
      }),
      ...more,
    },
  );

const weigh = reading("weigh", { weight: 12 });
const pricing = (...waves) =>
  team(
    {
      payer,
      pricer: {
        needs: { required: ["parcel.weight"] },
        run: (envelope) => ({ result: known(envelope, "parcel.weight") * 2, reply: "Priced." }),
      },
      scales: {
        tools: [weigh],
        run: async (_, kit) => ({ result: JSON.parse(await kit.call(weigh, {})).weight }),
      },
    },
    { facts: { "parcel.weight": { schema: z.number(), from: weigh } }, route: onGo(...waves) },
  );

/** Routing names the three only once, so one that the session loses is never sent. */
const oneHop = team(
  { a: says("A"), b: says("B"), c: says("C") },
  {
    limits: { hops: 1 },
    route: ({ after, message }) => ({ to: after === "message" && message === "Go." ? ["a", "b", "c"] : [] }),
  },
);

const fansOut = team(
  {
    left: says("Left"),
    right: { returns: z.string() },
    joiner: { run: ({ results }) => ({ result: results, reply: "Joined." }) },
  },
  {
    route: onGo(["left", "right"], "joiner"),
    standIn: () => ({ output: { summary: "Done.", result: "Right", reply: "Right." } }),
  },
);

/** Routing names the booker in the first turn alone, so only the session can take an answer back to it. */
const firstTurnOnly =
  (last) =>
  ({ after, earlier }) =>
    after === "message" && !earlier ? { to: ["booker"], last } : { to: [], reply: "Routed again." };

const paysAccount = team(
  {
    payer: {
      pays: true,
      needs: { required: ["account"] },
      run(envelope) {
        const account = known(envelope, "account");
        return { result: account, ...paying(account === "AC-1" ? 10 : 20), reply: `Paid ${account}.` };
      },
    },
  },
  {
    facts: { account: { schema: z.string(), ask: "Which account?" } },
    standIn({ user }) {
      const value = ["AC-2", "AC-1"].find((each) => user.includes(each));
      const corrects = value === "AC-2" ? "AC-1" : null;
      return { output: { facts: value ? [{ key: "account", value, quote: value, corrects }] : [] } };
    },
  },
);

/** By session id. */
export const SCENARIOS: Record<string, Scenario> = {
  // Questions for staff
  "approval-with-draft-and-held-reply": { workflow: drafts, before: [start()], after: [approve] },
  "approval-from-a-model-then-edited": {
    workflow: modelDrafts,
    before: [start()],
    after: [decide("approval", "edit", { args: { amount: 25 } })],
  },
  "approval-then-message-and-rejection": {
    workflow: paysOut,
    before: [start()],
    after: [send("Any news?"), decide("approval", "reject")],
  },
  "approval-whose-evidence-expires": {
    workflow: drafts,
    before: [start()],
    after: [{ do: "resume", minutesLater: 61 }, approve],
  },
  "stuck-with-assignment": {
    workflow: modelJudges,
    before: [start()],
    after: [decide("stuck", "answer", { text: "Use WAIVER-7." })],
  },
  "stuck-without-assignment": {
    workflow: team(
      { clerk: says("Done") },
      {
        route(view) {
          if (!view.decision) throw new Error("no rule fits");
          return onGo("clerk")(view);
        },
      },
    ),
    before: [start()],
    after: [goOn],
  },
  conflict: { workflow: panel(says("No")), before: [start()], after: [rule] },
  "in-doubt": {
    workflow: timesOut,
    before: [start(), approve],
    after: [decide("in_doubt", "answer", { happened: true })],
  },

  // Questions for the user
  "confirmation-awaited": { workflow: asksUser, before: [start()], after: [send("yes")] },
  "question-awaited": {
    workflow: booking({ route: firstTurnOnly(false) }),
    before: [start()],
    after: [send("We are 140.")],
  },
  "question-asked-for-the-last-time": {
    workflow: booking({ limits: { attempts: 2 } }),
    before: [start(), send("A few.")],
    after: [send("Several."), decide("stuck", "answer", { facts: { guests: 4 } })],
  },

  // Work that is held up
  "held-behind-approval": { workflow: pricing(["payer", "pricer"]), before: [start()], after: [approve] },
  "held-behind-budget": { workflow: oneHop, before: [start()], after: [goOn, goOn] },
  "held-behind-effect-in-doubt": {
    workflow: timesOut,
    before: [start(), approve, send("Any news?")],
    after: [decide("in_doubt", "answer", { happened: false })],
  },
  "held-behind-fetching-role": {
    workflow: pricing("pricer"),
    before: [start()],
    crash: { at: "roles", visit: 2 },
    after: [resume],
  },
  "deferred-by-message": { workflow: oneHop, before: [start(), send("Any news?")], after: [goOn, goOn] },

  // Fan-outs
  "fan-out-none-finished": { workflow: fansOut, before: [start()], crash: { at: "roles" }, after: [resume] },
  "fan-out-one-finished": {
    workflow: fansOut,
    before: [start()],
    crash: { at: "roles", stored: ["left"] },
    after: [resume],
  },
  "fan-out-one-finished-and-ack-overdue": {
    workflow: fansOut,
    before: [start()],
    crash: { at: "roles", stored: ["right"] },
    after: [{ do: "resume", minutesLater: 10 }],
  },
  "branch-retried-then-conflicts": {
    workflow: panel(failsFirst(toolDown, "No")),
    before: [start()],
    crash: { at: "roles", visit: 2 },
    after: [resume, rule],
  },
  "branch-stuck-then-conflicts": {
    workflow: panel(failsFirst(unsure, "No")),
    before: [start()],
    after: [goOn, rule],
  },

  // Crashes between two nodes
  "crash-after-intake": {
    workflow: paysAccount,
    before: [start("Pay AC-1.")],
    crash: { at: "controller", uncopied: true },
    after: [resume, approve],
  },
  "crash-before-review": {
    workflow: modelDrafts,
    before: [start()],
    crash: { at: "review" },
    after: [resume, approve],
  },
  "crash-with-retry-pending": {
    workflow: team({ clerk: { run: () => toolDown } }),
    before: [start()],
    crash: { at: "controller", visit: 3 },
    after: [resume, decide("stuck", "reject")],
  },
  "crash-with-supplement-pending": {
    workflow: pricing(["pricer", "scales"]),
    before: [start()],
    crash: { at: "controller", visit: 2 },
    after: [resume],
  },
  "crash-before-execute": {
    workflow: drafts,
    before: [start(), approve],
    crash: { at: "execute" },
    after: [resume],
  },
  "crash-before-reply": {
    workflow: panel(says("No")),
    before: [start(), rule],
    crash: { at: "reply" },
    after: [resume],
  },
  "crash-after-take-over-with-grant": {
    workflow: oversteps,
    before: [
      start(),
      decide("stuck", "take_over", { constraints: ["Pay once."], grant: { kind: "decide", name: "pay" } }),
    ],
    crash: { at: "controller" },
    after: [resume, approve],
  },
  "crash-in-a-turn-during-a-pause": {
    workflow: paysOut,
    before: [start(), send("Any news?")],
    crash: { at: "roles" },
    after: [resume, approve],
  },
  "crash-with-a-repeat-counted": {
    workflow: team({ echo: { run: () => ({ result: 1 }) } }, { route: () => ({ to: ["echo"] }) }),
    before: [start()],
    crash: { at: "controller", visit: 3 },
    after: [resume, decide("stuck", "take_over", { reply: "It is 1." })],
  },

  // Crashes within a node
  "crash-with-controller-writes-stored": {
    workflow: fansOut,
    before: [start()],
    crash: { at: "controller", stored: "writes" },
    after: [resume],
  },
  "crash-with-review-writes-stored": {
    workflow: paysOut,
    before: [start()],
    crash: { at: "review", stored: "writes" },
    after: [resume, approve],
  },
  "crash-with-resume-value-stored": {
    workflow: paysOut,
    before: [start(), approve],
    crash: { at: "human", stored: "resume value" },
    after: [resume],
  },
  "crash-with-effect-claimed": {
    workflow: paysOut,
    before: [start(), approve],
    crash: { at: "execute", stored: "claim" },
    after: [resume, decide("in_doubt", "answer", { happened: true })],
  },
  "crash-with-effect-run": {
    workflow: paysOut,
    before: [start(), approve],
    crash: { at: "execute", stored: "outcome" },
    after: [resume],
  },

  // Routing's `last`
  "last-pending-at-crash": {
    workflow: booking({ route: firstTurnOnly(true) }),
    before: [start("We are 140.")],
    crash: { at: "roles" },
    after: [resume],
  },
  "last-pending-over-question": {
    workflow: booking({ route: firstTurnOnly(true) }),
    before: [start()],
    after: [send("We are 140.")],
  },

  // Intake's model has failed
  "unread-first-message": {
    workflow: paysAccount,
    before: [start("Pay AC-1.", { modelIsDown: true })],
    after: [goOn, approve],
  },
  "unread-correction-before-approval": {
    workflow: paysAccount,
    before: [start("Pay AC-1."), send("Stop, I meant AC-2.", { modelIsDown: true })],
    after: [approve, approve],
  },

  // Requests that are stored and not taken
  "queued-start": { workflow: paysOut, before: [queued(start())], after: [resume, approve] },
  "queued-message": { workflow: asksUser, before: [start(), queued(send("yes"))], after: [resume] },
  "queued-decision": { workflow: paysOut, before: [start(), queued(approve)], after: [resume] },

  finished: { workflow: paysOut, before: [start(), approve], after: [send("Sure?")] },
};
