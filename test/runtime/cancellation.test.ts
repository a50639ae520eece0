import { expect, test } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { isToBeCancelled } from "../../src/runtime/cancellation.js";
import { payment, proposing, sessionOf, waves } from "../fixtures/team.js";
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
