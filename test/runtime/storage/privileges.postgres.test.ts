import { describe, expect, it, onTestFinished } from "vitest";
import { checkDatabase } from "../../../src/cli/doctor/checks.js";
import { MIGRATIONS } from "../../../src/runtime/storage/migrations.js";
import { openStorage } from "../../../src/runtime/storage/storage.js";
import { commandLine, EXAMPLE, failure } from "../../cli/baton.js";
import { freshDatabaseUrl, queryServer } from "../../fixtures/databases.js";

const REMEDY = /baton migrate --grant/;

/** A database, and a role with no privilege in it. */
async function withRole() {
  const adminUrl = await freshDatabaseUrl();
  const url = new URL(adminUrl);
  const role = `${url.pathname.slice(1)}_app`;
  Object.assign(url, { username: role, password: "s3cret" });
  const asAdmin = (sql) => queryServer(adminUrl, sql);
  await asAdmin(`CREATE USER ${role} PASSWORD 's3cret'`);
  onTestFinished(async () => void (await asAdmin(`DROP OWNED BY ${role} CASCADE; DROP USER ${role}`)));
  const doctor = () =>
    checkDatabase({ DATABASE_URL: url.href }).catch(({ message }) => ({ status: "failed", says: message }));
  const [app, admin] = [
    await commandLine({ DATABASE_URL: url.href }),
    await commandLine({ DATABASE_URL: adminUrl }),
  ];
  return { role, databaseUrl: url.href, asAdmin, doctor, app, admin };
}

async function expectWholeSession({ json }) {
  const { sessionId, pending } = await json("run", "support", EXAMPLE);
  await json("decide", pending[0].id, "approve", "--as", "dana");
  const { events, valid } = await json("audit", sessionId);
  expect(valid).toBe(true);
  expect(events.find(({ type }) => type === "effect.settled").payload.effect.status).toBe("done");
  expect(await json("forget", sessionId)).toMatchObject({ forgotten: true });
}

describe("a role that owns the schema and lacks CREATE on the database", () => {
  it("creates the tables and runs a session", async () => {
    const { role, asAdmin, doctor, app } = await withRole();
    expect(await doctor()).toEqual({ status: "failed", says: expect.stringMatching(REMEDY) });
    await asAdmin(`CREATE SCHEMA baton AUTHORIZATION ${role}`);

    expect((await doctor()).status).toBe("ok");
    await expectWholeSession(app);
  });

  it("is told to get the queue's schema too, and then queues", async () => {
    const { role, asAdmin, app } = await withRole();
    await asAdmin(`CREATE SCHEMA baton AUTHORIZATION ${role}`);
    const words = ["run", "support", EXAMPLE, "--queue"];
    expect(await app.baton(...words)).toEqual(failure(2, /CREATE SCHEMA baton_queue AUTHORIZATION/));

    await asAdmin(`CREATE SCHEMA baton_queue AUTHORIZATION ${role}`);
    await app.json(...words);
    expect(await asAdmin("SELECT FROM baton_queue.job")).toHaveLength(1);
  });
});

describe("migrations that another role runs", () => {
  it("let a role that owns nothing run a session, once it is granted the tables", async () => {
    const { role, databaseUrl, doctor, app, admin } = await withRole();
    const to = MIGRATIONS.length;
    expect(await admin.json("migrate")).toEqual({ from: 0, to, granted: null });
    await expect(openStorage({ databaseUrl })).rejects.toThrow(REMEDY);
    expect(await doctor()).toEqual({ status: "failed", says: expect.stringMatching(REMEDY) });

    expect(await admin.json("migrate", "--grant", role)).toEqual({ from: to, to, granted: role });
    expect((await doctor()).status).toBe("ok");
    await expectWholeSession(app);
    await expect(queryServer(databaseUrl, "DROP TRIGGER append_only ON baton.ledger")).rejects.toThrow(
      "owner",
    );
  });

  it("are asked for when one is due that the role may not run", async () => {
    const { role, databaseUrl, asAdmin, doctor, admin } = await withRole();
    await admin.json("migrate", "--grant", role);
    await asAdmin(`DELETE FROM baton.migrations WHERE format = ${MIGRATIONS.length}`);

    await expect(openStorage({ databaseUrl })).rejects.toThrow(REMEDY);
    expect(await doctor()).toEqual({ status: "failed", says: expect.stringMatching(REMEDY) });
  });

  it("grant nothing to a role that does not exist, or to everyone", async () => {
    const { admin } = await withRole();
    expect(await admin.baton("migrate", "--grant", 'no"body')).toEqual(failure(2, /There is no role/));
    expect(await admin.baton("migrate", "--grant", "public")).toEqual(failure(2, /name one role/));
  });
});
