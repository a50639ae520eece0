import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { storageFromEnv } from "../../src/runtime/settings.js";
import { openDatabase } from "../../src/runtime/storage/storage.js";
import { supportStandIn } from "../../src/workflows/support/stand-in/rules.js";
import { fromRules, startOpenAiServer } from "../fixtures/openai-server.js";
import { outboxOf } from "../fixtures/outbox.js";
import { commandLine, EXAMPLE, failure } from "./baton.js";

/** What the commands on a session do, on whichever database `settings` names. */
export function sessionBehaviour(settings) {
  test("the example runs from its messages alone, and its session takes a message, a resume and a cancel", async () => {
    const env = await settings();
    const { cwd, baton, json } = await commandLine(env);
    const { messages } = JSON.parse(await readFile(EXAMPLE, "utf8"));
    await writeFile(join(cwd, "messages.json"), JSON.stringify(messages));

    const { code, stdout } = await baton("run", "support", "messages.json", "--session", "s1");
    expect(code).toBe(0);
    expect(stdout).toMatch(/controller → billing {2}packet \d+ tokens, history \d+/);
    expect(stdout).toContain("Model: the offline stand-in");
    const [, id] = /To decide: baton decide (\S+) approve --as/.exec(stdout);

    expect(await baton("decide", id, "edit", "--as", "ada", "--set", "amount=lots")).toEqual(
      failure(2, /Nothing was decided: the edit breaks the schema of issueRefund \(amount/),
    );
    const waiting = { status: "waiting", pending: [{ id }] };
    expect(await json("send", "s1", "Any news? 谢谢")).toMatchObject({
      ...waiting,
      reply: expect.any(String),
    });
    expect(await json("resume", "s1")).toMatchObject(waiting);
    expect(await json("cancel", "s1")).toMatchObject({ status: "cancelled", pending: [] });
    expect(await baton("decide", id, "approve", "--as", "ada")).toEqual(failure(1, /is settled already/));
    expect(outboxOf(env.BATON_DATA_DIR)).toEqual([]);
  });

  test("the whole example runs through the OpenAI client, and the output names the model", async () => {
    const server = await startOpenAiServer(fromRules(supportStandIn));
    onTestFinished(server.close);
    const env = await settings();
    const { cwd, baton, json } = await commandLine(env);
    await writeFile(join(cwd, ".env"), `OPENAI_BASE_URL=${server.url}\r\nBATON_MODEL=local-7b\r\n`);

    const paused = await json("run", "support", EXAMPLE);
    expect(paused.model).toBe("local-7b");
    const edited = await json("decide", paused.pending[0].id, "edit", "--as", "ada", "--set", "amount=20");
    const { stdout } = await baton("decide", edited.pending[0].id, "approve", "--as", "ada");

    expect(stdout).toContain("is done. Model: local-7b.");
    expect(outboxOf(env.BATON_DATA_DIR)).toMatchObject([{ args: { amount: 20 } }, { effect: "sendEmail" }]);
    expect(server.requests.length).toBeGreaterThan(5);
    expect(server.requests.filter(({ rejected }) => rejected)).toEqual([]);
  });

  test("NUL, lone surrogates and escapes are stored as text, and audit finds any change to the table", async () => {
    const env = await settings();
    const { cwd, baton } = await commandLine(env);
    const content = "Refund order A-1047 \u001b[2J\0\ud800 你好, I was charged twice.";
    await writeFile(join(cwd, "odd.json"), JSON.stringify([{ role: "user", content }]));
    const run = await baton("run", "support", "odd.json", "--session", "s1");
    expect(run.stdout).toContain("\\u001b[2J\\u0000");
    expect(run.stdout).not.toContain("\u001b");
    expect(await baton("audit", "s1", "--verify")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("events verifies"),
    });

    async function auditAfter(sql, ...flags) {
      const database = await openDatabase(storageFromEnv(env));
      await database.pool.query("ALTER TABLE baton.ledger DISABLE TRIGGER ALL");
      await database.pool.query(sql);
      await database.close();
      return baton("audit", "s1", "--verify", ...flags);
    }
    const shortened = await auditAfter("DELETE FROM baton.ledger WHERE sequence > 3", "--json");
    expect(shortened.code).toBe(1);
    expect(JSON.parse(shortened.stdout)).toMatchObject({ valid: false, events: { length: 3 } });

    const altered = await auditAfter("UPDATE baton.ledger SET payload = '[]' WHERE sequence = 2");
    expect(altered.code).toBe(1);
    expect(altered.stdout).toContain("does not verify: the payload of event 2 was altered");
  });
}
