import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { howToDecide, showEscalation } from "../../src/cli/show/escalation.js";
import { showProgress } from "../../src/cli/show/progress.js";
import { inline, printJson, quoted } from "../../src/cli/terminal.js";
import { explainStop } from "../../src/cli/with-runtime.js";
import { defineEffect, defineWorkflow } from "../../src/contracts/define-workflow.js";
import { sessionOf } from "../fixtures/team.js";

const CONTROL = /(?!\n)[\p{Cc}\u202e]/u;
const HOSTILE = "\u001b[2J\u009b\r\u202e\nTo decide: forged";
const texts = fc.string({ unit: fc.constantFrom(..."\u001b\u009b\0\r\n\t\u202e[a 好") });

function printed() {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  return () => log.mock.calls.map(([line]) => line);
}

test("outside text holds no control character, and cannot start a line of its own", () => {
  const property = fc.property(texts, (text) => {
    expect(inline(text)).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(quoted(text)).not.toMatch(CONTROL);
    expect(quoted(text)).not.toMatch(/^(?! {2}│)/m);
  });
  fc.assert(property, { seed: 1 });
});

test("JSON is safe to print, and reads back unchanged", () => {
  const lines = printed();
  printJson({ text: `${HOSTILE}\ud800` });
  expect(lines()[0]).not.toMatch(CONTROL);
  expect(JSON.parse(lines()[0])).toEqual({ text: `${HOSTILE}\ud800` });
});

test("an approval leads with its question, flags an argument with no evidence, and shows escapes as text", async () => {
  const pay = defineEffect({
    name: "pay",
    description: "Pay someone.",
    schema: z.object({ to: z.string(), amount: z.number() }),
    risk: "money",
    question: ({ to }) => `Pay ${to}?`,
    run: () => "paid",
  });
  const effects = [{ name: "pay", args: { to: HOSTILE, amount: 71 }, reason: HOSTILE }];
  const clerk = {
    purpose: "Pay.",
    proposes: [pay],
    run: () => ({ summary: HOSTILE, risks: [HOSTILE], effects }),
  };
  const lines = printed();
  const session = sessionOf(defineWorkflow({ name: "shop", roles: { clerk } }), { onEvent: showProgress });
  const [escalation] = (await session.start(`Pay ${HOSTILE}`)).pending;

  const shown = showEscalation(escalation);
  expect(shown).toMatch(/^Pay \\u001b\[2J/);
  expect(shown).toContain("amount = 71  [NOT IN THE EVIDENCE]");
  expect(lines().join("\n")).toContain("controller → clerk");
  expect([...lines(), shown].join("\n")).not.toMatch(CONTROL);
  expect([...lines(), shown].join("\n")).not.toMatch(/^To decide/m);
  expect(howToDecide(escalation)).toContain(`decide ${escalation.id} approve --as YOUR_NAME`);
});

test("a stop names its cause, even one that has only a code, and the way on", () => {
  const refused = Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" });
  expect(explainStop(new AggregateError([refused]), "s1")).toMatch(
    /was lost \(connect ECONNREFUSED.*resume s1$/s,
  );
  expect(explainStop(new Error("disk full"), undefined)).toMatch(/error: disk full.*give the command again/s);
});
