import { expect, test } from "vitest";
import { freshDataDir } from "../fixtures/databases.js";
import { outboxOf } from "../fixtures/outbox.js";
import { commandLine, failure } from "./baton.js";

test("a chat takes a line a turn, through a question back, a confirmation and a wait for staff", async () => {
  const dataDir = await freshDataDir();
  const { typing } = await commandLine({ BATON_DATA_DIR: dataDir });
  const lines = "Exchange my mug for a blue one.\r\nA-1052\r\nyes\r\nI was charged twice for A-1047.";
  const { code, stdout } = await typing(lines, "chat", "support", "--context", '{"customerId":"c-207"}');

  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Which order.*stand-in.*MUG-RED for MUG-BLUE.*exchange is made.*waiting for a member.*To decide/s,
  );
  expect(outboxOf(dataDir)).toMatchObject([{ effect: "exchangeItems" }]);
});

test("a chat refuses a context with a mistyped key", async () => {
  const { baton } = await commandLine();

  expect(await baton("chat", "support", "--context", '{"customerID":"c-207"}')).toEqual(
    failure(2, /--context: .*customerID/),
  );
});
