import { describe, expect, it, vi } from "vitest";
import { serverStorage } from "../../src/runtime/server-storage.js";
import { emptyDir, freshDatabaseUrl } from "../fixtures/databases.js";

const hostClaims = async (env, warn) => (await serverStorage(env, warn)).claims;
const claim = { effectId: "e-1", sessionId: "t", argsDigest: "d" };

describe("the claims of LangGraph's server", () => {
  it.each(["DATABASE_URL", "DATABASE_URI", "POSTGRES_URI"])(
    "are shared by replicas through %s",
    async (name) => {
      const [url, warn] = [await freshDatabaseUrl(), vi.fn()];
      const replica = async () => hostClaims({ [name]: url, BATON_DATA_DIR: await emptyDir() }, warn);
      const replicas = await Promise.all([replica(), replica()]);

      expect((await Promise.all(replicas.map((each) => each.take(claim)))).sort()).toEqual([false, true]);
      expect(warn).not.toHaveBeenCalled();
    },
  );

  it("are files, with a warning, until there is a database, and stay claimed after that", async () => {
    const [env, warn] = [{ BATON_DATA_DIR: await emptyDir() }, vi.fn()];
    await (await hostClaims(env, warn)).take(claim);
    const shared = await hostClaims({ ...env, DATABASE_URL: await freshDatabaseUrl() }, warn);

    expect(warn.mock.calls).toEqual([[expect.stringContaining("set DATABASE_URL")]]);
    expect(await shared.find("e-1")).toEqual({ argsDigest: "d", outcome: null });
  });
});
