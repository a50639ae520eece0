import { expect, test } from "vitest";
import { payment } from "../fixtures/team.js";
import { answering, calling, team } from "../ledger/desk.js";
import { consoleOf } from "./console-of.js";

test("a session's page links a continued handoff to its packet, and shows its messages as text", async () => {
  const workflow = team({ clerk: { purpose: "Pay.", proposes: [payment({ risk: "harmless" }).pay] } });
  const rules = answering("Hello.", calling("pay", { amount: 9 }), "<i>Paid</i>\u202e");
  const { start, send, page } = consoleOf(workflow, { rules });
  await start();
  await send("Pay <b>me</b>.");

  const { html, text } = await page("/sessions/s1");

  expect(html).toContain('id="h1"');
  expect(html.match(/went on from <a href="#h1">/g)).toHaveLength(2);
  expect(html).toContain("<pre>\nPay &lt;b&gt;me&lt;/b&gt;.</pre>");
  expect(html).toContain("<pre>\n&lt;i&gt;Paid&lt;/i&gt;\\u202e</pre>");
  expect(text).toMatch(
    /Called pay, to go on.*Rounds assistant (\S+): pay .*Appended tool, answering \1 .*paid/,
  );
});
