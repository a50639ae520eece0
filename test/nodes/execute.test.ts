import { describe, expect, it } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { Risk } from "../../src/contracts/effect.js";
import { crashing, inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";

function paying(effect = {}) {
  const { pay, paid } = payment(effect);
  const fault = crashing();
  const roles = { payer: { purpose: "Pay.", proposes: [pay], run: inOrder(proposing(10), {}) } };
  return {
    paid,
    ...fault,
    session: sessionOf(defineWorkflow({ name: "desk", roles }), { storage: fault.storage }),
  };
}

const settled = async (session) =>
  (await session.events("effect.settled")).map(({ effect }) => effect.status);

/** Approves, and crashes after the effect has run and before its outcome is on record. */
async function crashBeforeSettling({ session, storage }) {
  const { settle } = storage.claims;
  storage.claims.settle = () => Promise.reject(new Error("crashed"));
  await expect(session.decide((await session.start()).pending[0], "approve")).rejects.toThrow("crashed");
  storage.claims.settle = settle;
}

describe("an effect", () => {
  it.each(Risk.options)("with the risk %s runs unasked only if that is harmless", async (risk) => {
    const { session, paid } = paying({ risk });
    await session.start();

    expect(paid).toHaveLength(risk === "harmless" ? 1 : 0);
  });

  it("does not run when its precondition objects, and the role hears why", async () => {
    const { session, paid } = paying({ precondition: () => "the account is closed" });
    await session.decide((await session.start()).pending[0], "approve");

    expect(paid).toEqual([]);
    expect((await session.envelopes())[1].context).toContain("failed, the account is closed");
  });

  it("is not run again when its step is lost to a crash", async () => {
    const { session, paid, crashWhen, recover } = paying();
    crashWhen(() => paid.length > 0);
    await expect(session.decide((await session.start()).pending[0], "approve")).rejects.toThrow("crashed");
    recover();

    expect((await session.resume()).status).toBe("done");
    expect(paid).toHaveLength(1);
    expect(await settled(session)).toEqual(["done"]);
  });

  it.each([
    [true, "done"],
    [false, "failed"],
  ])("is in doubt after a crash in between, until a person says happened=%s", async (happened, status) => {
    const run = paying();
    await crashBeforeSettling(run);
    const { pending } = await run.session.resume();

    expect(pending).toMatchObject([{ reason: "in_doubt", options: ["answer"] }]);
    await expect(run.session.decide(pending[0], "answer", { text: "Maybe." })).rejects.toThrow(
      "whether it happened",
    );
    await run.session.decide(pending[0], "answer", { happened });
    expect(run.paid).toHaveLength(1);
    expect(await settled(run.session)).toEqual(["in_doubt", status]);
  });

  it("is tried again after such a crash if it is idempotent, with the same key and no second precondition", async () => {
    const keys = [];
    const run = paying({
      idempotent: true,
      precondition: () => (keys.length > 0 ? "already paid" : undefined),
      run: (_, call) => keys.push(call.idempotencyKey),
    });
    await crashBeforeSettling(run);
    await run.session.resume();

    expect(keys).toEqual([keys[0], keys[0]]);
    expect(await settled(run.session)).toEqual(["done"]);
  });

  it.each([
    [false, 1],
    [true, 3],
  ])(
    "that throws is in doubt, and with idempotent=%s has been tried %i times",
    async (idempotent, expected) => {
      let tries = 0;
      const { session } = paying({ idempotent, run: () => Promise.reject(new Error(`timeout ${++tries}`)) });

      expect((await session.decide((await session.start()).pending[0], "approve")).pending).toMatchObject([
        { reason: "in_doubt" },
      ]);
      expect(tries).toBe(expected);
    },
  );

  it("is recorded as done whatever it returns", async () => {
    const { session } = paying({ run: () => ({ receipt: 10n }) });
    await session.decide((await session.start()).pending[0], "approve");

    expect(await settled(session)).toEqual(["done"]);
  });
});

describe("a crash at any write of a run", () => {
  it("leaves a session that resumes, pays once, and has a whole ledger", async () => {
    const finish = async (session) => {
      let run = await session.resume().catch(() => session.start());
      while (run.pending[0]) run = await session.decide(run.pending[0], "approve");
      return run;
    };
    let crashes = 0;
    for (let crashed = true; crashed; crashes += 1) {
      const { pay, paid } = payment();
      const run = ({ effects }) => (effects.length > 0 ? { reply: "Paid." } : proposing(10));
      const { storage, crashWhen, recover } = crashing();
      const session = sessionOf(
        defineWorkflow({ name: "desk", roles: { payer: { purpose: "Pay.", proposes: [pay], run } } }),
        { storage },
      );
      let writes = 0;
      crashWhen(() => writes++ === crashes);
      crashed = await finish(session).then(
        () => false,
        () => true,
      );
      recover();

      expect(await finish(session), `write ${crashes}`).toMatchObject({ status: "done", reply: "Paid." });
      expect(paid, `write ${crashes}`).toHaveLength(1);
      expect(await session.events("decision.made"), `write ${crashes}`).toHaveLength(1);
    }
    expect(crashes).toBeGreaterThan(20);
  });
});

describe("cancelling", () => {
  it("withdraws what waits, empties the inbox, and refuses all that follows", async () => {
    const { session, paid } = paying();
    const { pending } = await session.start();

    expect(await session.runtime().cancel("s1")).toMatchObject({ status: "cancelled", pending: [] });
    expect(await session.runtime().inbox()).toEqual([]);
    await expect(session.decide(pending[0], "approve")).rejects.toThrow("The session was cancelled");
    await expect(session.send("Hello?")).rejects.toThrow("was cancelled");
    expect((await session.resume()).status).toBe("cancelled");
    expect(paid).toEqual([]);
    expect(await settled(session)).toEqual(["withdrawn"]);
  });

  it("does not call an effect withdrawn that may have taken hold", async () => {
    const run = paying();
    await crashBeforeSettling(run);
    await run.session.runtime().cancel("s1");

    expect(await settled(run.session)).toEqual(["in_doubt"]);
    expect(await run.session.runtime().inbox()).toMatchObject([{ reason: "in_doubt" }]);
  });

  it("keeps asking about an effect that was in doubt already, and is not pruned until that is answered", async () => {
    const { session } = paying({ run: () => Promise.reject(new Error("timed out")) });
    await session.decide((await session.start()).pending[0], "approve");
    const { status, pending } = await session.runtime().cancel("s1");
    session.wait(1);

    expect([status, await session.runtime().prune("0s")]).toEqual(["cancelled", []]);
    await expect(session.send("Hello?")).rejects.toThrow("was cancelled");
    expect((await session.runtime().cancel("s1")).pending).toEqual(pending);
    expect(await session.decide(pending[0], "answer", { happened: true })).toMatchObject({
      status,
      pending: [],
    });
    expect(await settled(session)).toEqual(["in_doubt", "done"]);
    expect(await session.envelopes()).toHaveLength(1);
    session.wait(1);
    expect(await session.runtime().prune("0s")).toEqual(["s1"]);
  });
});
