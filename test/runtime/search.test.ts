import { expect, it } from "vitest";
import { termsToIndex } from "../../src/runtime/search-terms.js";
import { memoryStorage } from "../../src/runtime/storage/memory-storage.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { freshDataDir } from "../fixtures/databases.js";
import { describeSearch } from "./search-behaviour.js";

describeSearch("in memory", memoryStorage);
describeSearch("on the embedded database", async () => openStorage({ dataDir: await freshDataDir() }));

it("indexes no more than Postgres takes in one vector, and keeps the first texts", () => {
  const many = Array.from({ length: 40_000 }, (_, index) => `${index}`.padStart(40, "x"));
  const terms = termsToIndex(["first", ...many]);

  expect(terms[0]).toBe("first");
  expect(Buffer.byteLength(terms.join("    "))).toBeLessThan(2 ** 20);
});
