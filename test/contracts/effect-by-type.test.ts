import { expect, test } from "vitest";
import { effectsOf, proposalFor } from "../../src/contracts/define-workflow.js";
import { payment } from "../fixtures/team.js";

test("the effects of one definition are picked from among others", () => {
  const { pay } = payment();
  const { pay: lend } = payment({ name: "lend" });
  const proposals = [proposalFor(lend, { amount: 1 }), proposalFor(pay, { amount: 2 }, "It is due.")];

  expect(effectsOf(pay, proposals)).toEqual([{ name: "pay", args: { amount: 2 }, reason: "It is due." }]);
});
