import { expect, test } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { isToBeCancelled } from "../../src/runtime/cancellation.js";
import { crashing, payment, proposing, sessionOf, waves } from "../fixtures/team.js";
import { until } from "../fixtures/until.js";

test("an approved effect does not start once a cancellation is stored, however recently", async () => {
  let clear: () => void;
  const { pay, paid } = payment({ precondition: () => new Promise<void>((resolve) => (clear = resolve)) });
  const roles = { clerk: { purpose: "Pay.", proposes: [pay], run: () => proposing(5) } };
  const session = sessionOf(defineWorkflow({ name: "till", roles, route: waves("clerk") }));
  const decided = session.decide((await session.start()).pending[0], "approve");
  await until(() => clear);

  const cancelled = session.runtime().cancel("s1");
  await until(() => isToBeCancelled(session.storage.requests, "s1"));
  clear();
  await decided;

  expect(await cancelled).toMatchObject({ status: "cancelled", pending: [] });
  expect(paid).toEqual([]);
  expect(await session.events("effect.settled")).toMatchObject([{ effect: { status: "withdrawn" } }]);
});

test("staff can answer on an effect in doubt, whichever write of the cancellation a crash came before", async () => {
  let crashes = 0;
  while (true) {
    const { pay } = payment({ run: () => Promise.reject(new Error("timed out")) });
    const roles = { clerk: { purpose: "Pay.", proposes: [pay], run: () => proposing(5) } };
    const { storage, crashWhen, recover } = crashing();
    const session = sessionOf(defineWorkflow({ name: "till", roles, route: waves("clerk") }), { storage });
    const { pending } = await session.decide((await session.start()).pending[0], "approve");

    let writes = 0;
    crashWhen(() => writes++ === crashes);
    const ended = await session
      .runtime()
      .cancel("s1")
      .catch((error) => error.message);
    if (ended !== "crashed") break;
    crashes += 1;
    recover();

    // The cancellation asks again under a new id. If it has yet to, the next runner does.
    const [shown] = await session.runtime().inbox();
    const question = shown.id === pending[0].id ? (await session.resume()).pending[0] : shown;
    expect(await session.decide(question, "answer", { happened: true })).toMatchObject({
      status: "cancelled",
      pending: [],
    });
    expect((await session.events("effect.settled")).map(({ effect }) => effect.status)).toEqual([
      "in_doubt",
      "done",
    ]);
  }
  expect(crashes).toBeGreaterThan(3);
});
