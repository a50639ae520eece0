import { expect, onTestFinished, test } from "vitest";
import { supportStandIn } from "../../src/workflows/support/stand-in/rules.js";
import { emptyDir, freshDatabaseUrl, queryServer, serverUrl } from "../fixtures/databases.js";
import { startOpenAiServer } from "../fixtures/openai-server.js";
import { approvalBehaviour } from "./approval-behaviour.js";
import { commandLine, EXAMPLE } from "./baton.js";
import { sessionBehaviour } from "./session-behaviour.js";

const settings = async () => ({ DATABASE_URL: await freshDatabaseUrl(), BATON_DATA_DIR: await emptyDir() });

approvalBehaviour(settings);
sessionBehaviour(settings);

test("a database lost in mid-run is named with the command that carries on, and nothing is lost", async () => {
  const DATABASE_URL = await freshDatabaseUrl();
  const name = new URL(DATABASE_URL).pathname.slice(1);
  const allow = (allowed) => queryServer(serverUrl(), `ALTER DATABASE ${name} ALLOW_CONNECTIONS ${allowed}`);
  let outage: Promise<unknown> | undefined;
  const server = await startOpenAiServer(async ({ prompt }) => {
    if (prompt.output === "return_packet") {
      const drop = `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`;
      outage ??= allow(false).then(() => queryServer(serverUrl(), drop));
      await outage;
    }
    return supportStandIn(prompt);
  });
  onTestFinished(server.close);
  const { baton, json } = await commandLine({
    DATABASE_URL,
    OPENAI_BASE_URL: server.url,
    BATON_RECONNECT_MS: "0",
  });

  expect(await baton("run", "support", EXAMPLE, "--session", "s1", "--json")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(
      /^baton: The connection to the database .* was lost .*\n.* baton resume s1\n$/,
    ),
  });
  await allow(true);
  expect(await json("resume", "s1")).toMatchObject({ status: "waiting", pending: [{ reason: "approval" }] });
  expect(await json("audit", "s1")).toMatchObject({ valid: true });
});
