import { afterEach, expect, it, vi } from "vitest";
import { HistoryCache } from "../../../src/runtime/storage/history-cache.js";

const LIMITS = { sessions: 3, bytes: 100, idleMs: 1000 };
const historyOf = (bytes) => ({ checkpointId: "1", channels: {}, bytes });
const keptIn = (cache) => [..."abcd"].filter((id) => cache.get(id)).join("");
afterEach(() => vi.useRealTimers());

it("drops the session that was used longest ago when it holds too many", () => {
  const cache = new HistoryCache(LIMITS);
  for (const id of "abcad") cache.set(id, historyOf(1));
  expect(keptIn(cache)).toBe("acd");
});

it("holds no more than its bytes, and gives up nothing for a history that could never fit", () => {
  const cache = new HistoryCache(LIMITS);
  for (const id of "abbc") cache.set(id, historyOf(50));
  cache.set("d", historyOf(101));
  expect(keptIn(cache)).toBe("bc");
});

it("drops a session that has been idle, though nothing else uses the cache", () => {
  vi.useFakeTimers();
  const cache = new HistoryCache(LIMITS);
  for (const id of "ab") cache.set(id, historyOf(1));
  vi.advanceTimersByTime(600);
  cache.set("b", historyOf(1));
  vi.advanceTimersByTime(600);
  expect(keptIn(cache)).toBe("b");
});
