import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLine, failure } from "../../cli/baton.js";
import { jsonLines, renewal, user } from "./logs.js";

async function withLogs(...records: object[]) {
  const line = await commandLine();
  await writeFile(join(line.cwd, "logs.jsonl"), jsonLines(records));
  return { ...line, report: (name: string) => readFile(join(line.cwd, "reports", name), "utf8") };
}

test("bill opens with the answer, and writes a page and a plot in which a log's text stays text", async () => {
  const { baton, report } = await withLogs(renewal(1), renewal(2), {
    id: "<script>\u001b[2J",
    messages: [user("Hi")],
  });
  const { code, stdout } = await baton("bill", "logs.jsonl", "--join", "2,1");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^On Baton, the 2 conversations played \(of 3\) would cost .*\nWith 2 conversations to a session/,
  );
  expect(stdout).toContain("<script>\\u001b[2J");
  expect(await report("bill.html")).toContain("&lt;script&gt;");

  const plot = await report("bill.svg");
  expect(plot.match(/<polyline points="([\d.]+,[\d.]+ ?){7}"/g)).toHaveLength(8);
  expect(await report("bill.html")).toContain(Buffer.from(plot).toString("base64"));
});

test("--json gives the settings that the flags made, and the bill in money", async () => {
  const { json } = await withLogs(renewal(1));
  const flags = ["--budget", "300", "--tail-budget", "0", "--prices", "2,0.2,8", "--writes", "renew"];
  expect(await json("bill", "logs.jsonl", ...flags)).toMatchObject({
    unit: "money",
    settings: { budget: 300, tailBudget: 0, writes: ["renew"], prices: { input: 2, cached: 0.2, output: 8 } },
    byJoin: [{ join: 1, sessions: 1, writes: { needing: 1 } }],
  });
});

test.each([
  [["--writes", "renw"], /no tool named renw\. Its tools are: find_loan, renew/],
  [["--join", "5"], /Nothing in logs\.jsonl can be played\. At --join 5, too few/],
  [["--join", "0"], /above 0/],
  [["--prices", "1,2"], /three prices/],
  [["--prices", "0,0,0"], /a price above 0 for input/],
])("%j is refused with its cause", async (flags, cause) => {
  const { baton } = await withLogs(renewal(1));
  expect(await baton("bill", "logs.jsonl", ...flags)).toEqual(failure(2, cause));
});
