import { expect, test } from "vitest";
import { showEscalation } from "../../src/cli/show/escalation.js";
import { payouts } from "../fixtures/payouts.js";
import { proposing, sessionOf } from "../fixtures/team.js";

async function asked(amount, effect) {
  const { workflow } = payouts({ effect, role: { run: () => proposing(amount) } });
  return (await sessionOf(workflow).start()).pending[0];
}

const display = { amount: { label: "Sum", format: "money" } };

test.each([
  [1149, "USD", "$1,149.00"],
  [12.345, "USD", "$12.345"],
  [0.1 * 3, "EUR", "€0.30"],
  [5000, () => "JPY", "¥5,000"],
  [5, () => "no code", undefined],
])("shows %d of %s as %s, and keeps the exact value", async (amount, currency, text) => {
  const { effect } = await asked(amount, { currency, display });

  expect([effect.amountText, effect.arguments[0].text, effect.arguments[0].value]).toEqual([
    text,
    text,
    amount,
  ]);
});

test("the command line gives the label, the name that an edit takes, and the money", async () => {
  const question = await asked(1149, { label: "Payout", currency: "GBP", display });

  expect(showEscalation(question)).toMatch(
    /Payout: pay .*at stake: £1,149.00.*\n +Sum \(amount\) = £1,149.00/,
  );
});
