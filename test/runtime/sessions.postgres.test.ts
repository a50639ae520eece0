import pg from "pg";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { openStorage, type Storage } from "../../src/runtime/storage/storage.js";
import { freshDatabaseUrl, queryServer } from "../fixtures/databases.js";
import { until } from "../fixtures/until.js";
import { describeSessions } from "./sessions-behaviour.js";
import { cancelled, chained } from "./storage/events.js";

let databaseUrl: string;
let storage: Storage;

beforeAll(async () => {
  databaseUrl = await freshDatabaseUrl();
  storage = await openStorage({ databaseUrl });
  return storage.close;
});

describeSessions(
  () => storage,
  (sql) => queryServer(databaseUrl, sql),
);

it("refuses a request that comes while an erasure has deleted the others and has yet to commit", async () => {
  await storage.sessions.create({ id: "raced", workflow: "any" });
  const blocker = new pg.Client({ connectionString: databaseUrl });
  await blocker.connect();
  onTestFinished(() => blocker.end());
  const blocked =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  const untilBlocked = (count) =>
    until(async () => (await queryServer(databaseUrl, blocked)).length === count);

  // The erasure's last events close its questions, and so it stops at this lock.
  await blocker.query("BEGIN; LOCK baton.escalations");
  const erasing = storage.sessions.erase("raced", chained("raced", [cancelled()]));
  await untilBlocked(1);
  const body = { type: "start", messages: [], context: {} };
  const adding = storage.requests.add({
    id: "late",
    sessionId: "raced",
    slot: null,
    receivedAt: "now",
    body,
  });
  await Promise.race([adding, untilBlocked(2)]);
  await blocker.query("COMMIT");
  await erasing;

  expect(await adding).toBeUndefined();
  expect(await storage.requests.find("late")).toBeUndefined();
});
