import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { digest } from "../../src/contracts/digest.js";
import { InputError, RefusedError } from "../../src/contracts/errors.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { payment, proposing } from "../fixtures/team.js";

const said = (content) => [{ role: "user", content }];

/** What holds of stored requests, listings, pruning and erasing on every storage. Each test has a workflow of its own. */
export function describeSessions(open, query = undefined) {
  let workflows = 0;

  async function desk({ effect = {}, limits = {}, gate = async () => {} } = {}) {
    const storage = await open();
    const name = `desk${++workflows}`;
    const { pay, paid } = payment(effect);
    let now = Date.parse("2026-03-01T09:00:00Z");
    const run = async ({ goal }) => {
      await gate(goal);
      return goal.startsWith("pay") ? { ...proposing(5), reply: "Paid." } : { reply: `Heard ${goal}` };
    };
    const workflow = defineWorkflow({
      name,
      limits,
      context: z.object({ card: z.string().optional() }),
      roles: { clerk: { purpose: "Help.", proposes: [pay], run } },
      route: ({ after, message }) => ({ to: after === "message" ? [{ role: "clerk", goal: message }] : [] }),
    });
    const newRuntime = (more = {}) =>
      new Runtime({ workflows: [workflow], storage, clock: () => new Date(now), ...more });
    const runtime = newRuntime();
    return {
      name,
      storage,
      runtime,
      newRuntime,
      paid,
      start: (text, more = {}) => runtime.start(name, { messages: said(text), ...more }),
      wait: (hours) => (now += hours * 3_600_000),
      due: async () => (await storage.sessions.due([name], new Date(now).toISOString())).map(({ id }) => id),
    };
  }

  const approval = ({ id }, by = "dana") => ({ type: "approve", escalationId: id, by });

  it("takes a missing id for bad input, from inside a run or not", async () => {
    const errors = [];
    const callWithNoId = async () => {
      const calls = [
        runtime.decide(undefined),
        runtime.decide(approval({ id: undefined })),
        runtime.decide(approval({ id: 7 })),
        runtime.send(undefined, "Hi"),
        runtime.resume(undefined),
        runtime.cancel(undefined),
        runtime.forget(undefined),
        runtime.read(undefined),
        runtime.question(undefined),
      ];
      errors.push(...(await Promise.all(calls.map((call) => call.catch((error) => error)))));
    };
    const { runtime, start } = await desk({ gate: callWithNoId });
    await start("Hello");
    await callWithNoId();

    expect(errors).toEqual(Array(18).fill(expect.any(InputError)));
  });

  describe("a stored request", () => {
    it("makes its session due, and is taken once however often a runner comes", async () => {
      const { runtime, name, due, paid } = await desk();
      const { sessionId } = await runtime.mailbox.start(name, { messages: said("pay") });
      expect((await runtime.read(sessionId)).status).toBe("queued");
      expect(await due()).toEqual([sessionId]);

      const [gate] = (await runtime.work(sessionId)).pending;
      expect(await due()).toEqual([]);
      await runtime.mailbox.decide(approval(gate));
      expect(await due()).toEqual([sessionId]);
      await Promise.all([1, 2, 3].map(() => runtime.work(sessionId)));

      expect(paid).toHaveLength(1);
      expect(await runtime.read(sessionId)).toMatchObject({ status: "done", reply: "Paid.", pending: [] });
    });

    it("that is a decision shuts out later ones before any runner has come", async () => {
      const { runtime, start } = await desk();
      const [gate] = (await start("pay")).pending;
      await runtime.mailbox.decide({ ...approval(gate, "kim"), type: "reject" });

      await expect(runtime.mailbox.decide(approval(gate))).rejects.toThrow("kim rejected");
      expect((await runtime.question(gate.id)).settled).toContain("kim rejected");
    });

    it("that is a message waits its turn while the session runs, and its sender gets its own reply", async () => {
      let release = () => {};
      const held = new Promise<void>((resolve) => (release = resolve));
      const { runtime, newRuntime, start, storage } = await desk({ gate: (goal) => goal === "0" && held });
      const { sessionId } = await start("hello");
      const other = newRuntime();
      const sending = [];
      for (const text of ["0", "1", "2", "3", "a\0b \ud800 退款"]) {
        const sender = sending.length % 2 ? runtime : other;
        const receipt = await sender.mailbox.send(sessionId, text);
        sending.push(sender.take(receipt));
      }
      expect(await storage.requests.waiting(sessionId)).toHaveLength(5);
      release();

      const replies = ["Heard 0", "Heard 1", "Heard 2", "Heard 3", "Heard a\0b \ud800 退款"];
      expect((await Promise.all(sending)).map(({ reply }) => reply)).toEqual(replies);
      const { messages } = await runtime.read(sessionId);
      expect(messages.filter(({ role }) => role === "assistant").map(({ text }) => text)).toEqual([
        "Heard hello",
        ...replies,
      ]);
    });

    it("that an effect sends to its own session, and does not await, is taken in order after the run", async () => {
      const sending = [];
      const run = (_, { sessionId }) =>
        sending.push(...["1", "2"].map((text) => runtime.send(sessionId, text)));
      const { runtime, start } = await desk({ effect: { run } });
      const { sessionId, pending } = await start("pay");
      await runtime.decide(approval(pending[0]));
      await Promise.all(sending);

      const { messages } = await runtime.read(sessionId);
      expect(messages.slice(-4).map(({ text }) => text)).toEqual(["1", "Heard 1", "2", "Heard 2"]);
    });

    it("is not taken again if its runner died before marking it as taken", async () => {
      const { runtime, start, storage } = await desk();
      const { sessionId } = await start("hello");
      const { finish } = storage.requests;
      onTestFinished(() => void Object.assign(storage.requests, { finish }));
      storage.requests.finish = () => Promise.reject(new Error("crashed"));
      await expect(runtime.send(sessionId, "again")).rejects.toThrow("crashed");
      storage.requests.finish = finish;
      await runtime.resume(sessionId);

      expect((await runtime.read(sessionId)).messages).toHaveLength(4);
    });

    it("is left for the newer of two policies, so that a session never goes back to the older", async () => {
      const { storage, runtime, name } = await desk();
      const newer = new Runtime({
        workflows: [{ ...runtime.workflows[0], policy: { version: "0-new", rules: [] } }],
        storage,
      });
      const old = await runtime.start(name, { messages: said("pay") });
      const { sessionId, pending } = await newer.start(name, { messages: said("pay") });
      await runtime.mailbox.send(sessionId, "hurry");

      await expect(runtime.work(sessionId)).rejects.toThrow(/policy 0-new of desk.* has policy 1/);
      expect(await newer.work(sessionId)).toMatchObject({ reply: "Heard hurry", pending });
      expect((await newer.work(old.sessionId)).pending).not.toEqual(old.pending);
    });

    it("is refused if its session is cancelled first, even before it has started", async () => {
      const { runtime, name, due, paid } = await desk();
      const { sessionId } = await runtime.mailbox.start(name, { messages: said("pay") });
      const receipt = await runtime.mailbox.send(sessionId, "hurry");

      expect((await runtime.cancel(sessionId)).status).toBe("cancelled");
      await expect(runtime.take(receipt)).rejects.toThrow("was cancelled");
      expect({ due: await due(), paid }).toEqual({ due: [], paid: [] });
      expect((await runtime.audit(sessionId)).valid).toBe(true);
    });

    it("that starts a session keeps its id from any other start", async () => {
      const { runtime, name, start } = await desk();
      await runtime.mailbox.start(name, { sessionId: name, messages: said("hello") });
      await expect(start("goodbye", { sessionId: name })).rejects.toThrow("exists already");

      const twins = await Promise.allSettled([1, 2].map(() => start("hello", { sessionId: `${name}-twin` })));
      expect(twins.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    });
  });

  describe("a question", () => {
    it("keeps its session due until it has been announced, and not again before its deadline", async () => {
      const { name, newRuntime, due, wait } = await desk({ limits: { decideWithin: "1h" } });
      // To all other runners, one that never gets further is as good as dead.
      const { sessionId, id } = await new Promise((resolve) => {
        const onEscalation = (item) => new Promise(() => resolve(item));
        void newRuntime({ onEscalation }).start(name, { messages: said("pay") });
      });
      expect(await due()).toEqual([sessionId]);

      const told = [];
      const worker = newRuntime({ onEscalation: (item) => told.push(item.id) });
      await worker.work(sessionId);
      await worker.work(sessionId);
      expect({ told, due: await due() }).toEqual({ told: [id], due: [] });
      wait(1);
      expect(await due()).toEqual([sessionId]);
    });

    it("that is decided while it is announced leaves no deadline behind", async () => {
      const { name, newRuntime, due, wait } = await desk({ limits: { decideWithin: "1h" } });
      const runtime = newRuntime({ onEscalation: (item) => runtime.decide(approval(item)) });
      await runtime.start(name, { messages: said("pay") });
      wait(1);

      expect(await due()).toEqual([]);
    });
  });

  describe("listings", () => {
    it("put questions in order of their first deadline, and filter and page them", async () => {
      const { runtime, name, start, wait } = await desk({ limits: { decideWithin: "2h" } });
      const first = await start("pay");
      wait(1);
      const [second, third] = [await start("pay"), wait(0.1) && (await start("pay"))];
      wait(1.5);
      const [askedAgain] = (await runtime.resume(first.sessionId)).pending;
      await runtime.take(await runtime.mailbox.claim(second.pending[0].id, { name: "金\0" }));
      const ids = async (query) =>
        (await runtime.urgent({ workflows: [name], ...query })).items.map(({ id }) => id);

      expect(await ids({})).toEqual([askedAgain.id, second.pending[0].id, third.pending[0].id]);
      expect(await runtime.urgent({ workflows: [name], limit: 1, offset: 1 })).toMatchObject({
        total: 3,
        items: [{ sessionId: second.sessionId, workflow: name, claimedBy: "金\0" }],
      });
      expect(await ids({ claimedBy: "金\0" })).toEqual([second.pending[0].id]);
      expect(await ids({ claimedBy: null, risk: "money", reason: "approval" })).toHaveLength(2);
      expect(await ids({ risk: "promise" })).toEqual([]);
      expect(await ids({ workflows: ["\0"] })).toEqual([]);
    });

    it("give sessions by status, the latest first", async () => {
      const { runtime, name, start, wait } = await desk();
      const [old, waiting, latest] = [
        await start("hi"),
        wait(1) && (await start("pay")),
        wait(1) && (await start("hi")),
      ];
      const ids = async (query) =>
        (await runtime.list({ workflows: [name], ...query })).items.map(({ sessionId }) => sessionId);

      expect(await ids({})).toEqual([latest, waiting, old].map(({ sessionId }) => sessionId));
      expect(await ids({ status: "waiting" })).toEqual([waiting.sessionId]);
    });
  });

  describe("a message with an idempotency key", () => {
    const once = { idempotencyKey: "hook \0 退款" };
    const heard = async (runtime, id) =>
      (await runtime.read(id)).messages.filter(({ role }) => role === "user").map(({ text }) => text);

    it("is added once, whether it is repeated at once or later, and each repeat gets its reply", async () => {
      const { runtime, newRuntime, start, wait } = await desk();
      const { sessionId } = await start("hello");
      const results = await Promise.all([1, 2, 3].map(() => newRuntime().send(sessionId, "one", once)));
      await runtime.send(sessionId, "two");
      wait(1);
      results.push(await runtime.send(sessionId, "one", once));

      expect(results.map(({ reply }) => reply)).toEqual(Array(4).fill("Heard one"));
      expect(await heard(runtime, sessionId)).toEqual(["hello", "one", "two"]);
    });

    it("gets one receipt from the mailbox, and leaves the key free in other sessions", async () => {
      const { runtime, start } = await desk();
      const [first, second] = [await start("hello"), await start("hello")];
      const receipt = await runtime.mailbox.send(first.sessionId, "one", once);

      expect(await runtime.mailbox.send(first.sessionId, "one", once)).toEqual(receipt);
      expect((await runtime.send(second.sessionId, "other", once)).reply).toBe("Heard other");
    });

    it("is refused if the key was used for other text, or is no key", async () => {
      const { runtime, start } = await desk();
      const { sessionId } = await start("hello");
      await runtime.send(sessionId, "one", once);

      await expect(runtime.send(sessionId, "two", once)).rejects.toThrow("another message under this");
      for (const idempotencyKey of ["", "k".repeat(256), 7])
        await expect(runtime.send(sessionId, "two", { idempotencyKey })).rejects.toThrow(InputError);
      expect(await heard(runtime, sessionId)).toEqual(["hello", "one"]);
    });
  });

  describe("pruning", () => {
    it("drops old finished sessions, and spares waiting, recent and newly asked ones, and every ledger", async () => {
      const { runtime, start, wait, storage, paid } = await desk();
      const [old, waiting, asked, recent] = [
        await start("hi"),
        await start("pay"),
        await start("hi"),
        await start("hi"),
      ];
      const ledger = await runtime.audit(old.sessionId);
      wait(48);
      await runtime.send(recent.sessionId, "again");
      await runtime.mailbox.send(asked.sessionId, "again");
      const ours = [old, waiting, asked, recent].map(({ sessionId }) => sessionId);

      expect((await runtime.prune("1d")).filter((id) => ours.includes(id))).toEqual([old.sessionId]);
      expect(await storage.checkpointer.get({ configurable: { thread_id: old.sessionId } })).toBeUndefined();
      expect(await runtime.audit(old.sessionId)).toEqual({ ...ledger, valid: true });
      await runtime.decide(approval(waiting.pending[0]));
      expect(paid).toHaveLength(1);
      expect((await runtime.resume(asked.sessionId)).reply).toBe("Heard again");
    });

    it("leaves a session that says why it cannot go on, and whose id stays taken", async () => {
      const { runtime, start, wait } = await desk();
      const { sessionId } = await start("hi");
      wait(48);
      await runtime.prune("1d");

      await expect(runtime.send(sessionId, "again")).rejects.toThrow("was pruned");
      await expect(runtime.resume(sessionId)).rejects.toThrow("was pruned");
      await expect(start("hi", { sessionId })).rejects.toThrow(RefusedError);
      expect(await runtime.read(sessionId)).toMatchObject({
        status: "done",
        dropped: "pruned",
        messages: [],
      });
    });
  });

  describe("forgetting", () => {
    const SECRET = "4111-secret-1111";

    it("erases a waiting session everywhere, ends its question, and leaves a chain that verifies", async () => {
      const { runtime, start, storage, due } = await desk({ effect: { run: () => `paid ${SECRET}` } });
      const { sessionId, pending } = await start(`pay ${SECRET}`, { context: { card: SECRET } });
      await runtime.decide({ ...approval(pending[0]), reason: SECRET });
      const [open] = (await runtime.send(sessionId, `pay again ${SECRET}`)).pending;
      await runtime.mailbox.send(sessionId, SECRET);
      const bystander = await start("pay");
      const stored = async () => [
        await runtime.audit(sessionId),
        await runtime.read(sessionId),
        await storage.claims.find(pending[0].effect.id),
        await storage.requests.waiting(sessionId),
        query && (await allRows(query)),
      ];
      expect(JSON.stringify(await stored())).toContain(SECRET);

      await runtime.forget(sessionId);
      await runtime.forget(sessionId);

      expect(JSON.stringify(await stored())).not.toContain(SECRET);
      expect(await storage.checkpointer.get({ configurable: { thread_id: sessionId } })).toBeUndefined();
      // Checkpoints are compressed, so a search would find nothing in them either way.
      for (const table of query ? ["checkpoints", "checkpoint_blobs", "checkpoint_writes"] : []) {
        const threads = (await query(`SELECT thread_id FROM baton.${table}`)).map((row) => row.thread_id);
        expect([threads.includes(sessionId), threads.includes(bystander.sessionId)]).toEqual([false, true]);
      }
      const { valid, events } = await runtime.audit(sessionId);
      expect(valid).toBe(true);
      expect(events.filter(({ payload }) => payload).map(({ type }) => type)).toEqual([
        "session.cancelled",
        "session.forgotten",
      ]);
      await expect(runtime.decide(approval(open))).rejects.toThrow(/settled already|No question/);
      expect(await due()).toEqual([]);
      expect((await runtime.decide(approval(bystander.pending[0]))).status).toBe("done");
    });

    const dana = { name: "dana" };
    const REQUESTS = {
      message: (mailbox, { sessionId }) => mailbox.send(sessionId, SECRET),
      decision: (mailbox, { pending }) => mailbox.decide({ ...approval(pending[0]), reason: SECRET }),
      "decision beyond authority": (mailbox, { pending }) =>
        mailbox.decide({ ...approval(pending[0]), reason: SECRET }, { ...dana, may: [] }),
      claim: (mailbox, { pending }) => mailbox.claim(pending[0].id, dana),
      start: (mailbox, _, name) => mailbox.start(name, { messages: said(SECRET) }),
    };

    it.each(Object.keys(REQUESTS))(
      "refuses a %s that was checked before it and stored after",
      async (kind) => {
        const { runtime, name, start, storage } = await desk();
        const started = await start("pay");
        const { add } = storage.requests;
        onTestFinished(() => void Object.assign(storage.requests, { add }));
        let late = { id: "" };
        storage.requests.add = async (request) => {
          late = request;
          await runtime.forget(request.sessionId);
          return add(request);
        };

        await expect(REQUESTS[kind](runtime.mailbox, started, name)).rejects.toThrow("was forgotten");
        expect(await storage.requests.find(late.id)).toBeUndefined();
      },
    );

    it("leaves no digest against which a right guess can be checked", async () => {
      const { runtime, start, storage } = await desk();
      const { sessionId, pending } = await start("pay");
      await runtime.decide(approval(pending[0]));
      await runtime.send(sessionId, "4821", { idempotencyKey: "pin" });
      const { events } = await runtime.audit(sessionId);
      const { argsDigest } = await storage.claims.find(pending[0].effect.id);
      const salts = events.map(({ payload }) => payload.salt);
      const guesses = events.map(({ payload }) => digest({ ...payload, salt: undefined }));
      const ofRequests = query
        ? await query(`SELECT digest FROM baton.requests WHERE session_id = '${sessionId}'`)
        : [];
      await runtime.forget(sessionId);

      const left = JSON.stringify([
        await runtime.audit(sessionId),
        await storage.claims.find(pending[0].effect.id),
        query && (await allRows(query)).flat().filter(({ each }) => each.includes(sessionId)),
      ]);
      const telling = [argsDigest, ...salts, ...guesses, ...ofRequests.flatMap((row) => row.digest ?? [])];
      expect(telling.filter((each) => left.includes(each))).toEqual([]);
      expect(new Set(salts).size).toBe(events.length);
    });

    it("keeps out the bytes of an attachment that is stored afterwards", async () => {
      const { runtime, start, storage } = await desk();
      const { sessionId } = await start("hello");
      await runtime.forget(sessionId);
      await storage.attachments.put(sessionId, "hash", Buffer.from(SECRET));

      expect(await storage.attachments.get(sessionId, "hash")).toBeUndefined();
    });

    it("keeps out the outcome of an effect that reports back afterwards", async () => {
      const { runtime, start, storage } = await desk();
      const { sessionId } = await start("hello");
      const effectId = `late-${sessionId}`;
      await storage.claims.take({ effectId, sessionId, argsDigest: digest({}) });
      await runtime.forget(sessionId);
      await storage.claims.settle(effectId, SECRET);

      expect(await storage.claims.find(effectId)).toEqual({ argsDigest: "", outcome: "" });
    });

    it("erases a session that was pruned before", async () => {
      const { runtime, start, wait } = await desk();
      const { sessionId } = await start(SECRET);
      wait(48);
      await runtime.prune("1d");
      await runtime.forget(sessionId);
      const audit = await runtime.audit(sessionId);

      expect(audit.valid).toBe(true);
      expect(JSON.stringify(audit)).not.toContain(SECRET);
    });
  });
}

/** The text of every row of every table of Baton's. */
async function allRows(query) {
  const tables = await query("SELECT tablename FROM pg_tables WHERE schemaname = 'baton'");
  return Promise.all(
    tables.map(({ tablename }) => query(`SELECT each::text FROM baton.${tablename} AS each`)),
  );
}
