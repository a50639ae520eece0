import { expect, it, vi } from "vitest";
import { emptyDir } from "../fixtures/databases.js";
import { chaos } from "./chaos.js";

it("loses no session and doubles no effect under kills, lost connections, hangs and cancellations", async () => {
  vi.stubEnv("BATON_DATA_DIR", await emptyDir());
  const faults = { kills: 2, drops: 2, restarts: 1, remoteKills: 1 };
  const result = await chaos({ seed: 1, sessions: 40, atOnce: 20, workers: 2, sweep: "0.5s", ...faults });
  expect(result).toMatchObject({ faults: [], ...faults });
  expect(result.sessionsKilled + result.locksLost + result.sessionsAtRestart).toBeGreaterThan(0);
  for (const figure of ["hangs", "cancelled", "decidedByTwo", "remoteTasks"])
    expect(result[figure], figure).toBeGreaterThan(0);
}, 300_000);
