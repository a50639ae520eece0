import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compactResult, partOf } from "../../src/packets/show-result.js";
import { countTokens } from "../../src/packets/tokens.js";
import { decode } from "../fixtures/decode-result.js";

describe("a compact result", () => {
  test("is a table where the result is one, and says once what all rows share", () => {
    const berth = (id, deck, metres) => [id, { id, port: "Vigo", deck, size: { metres } }];
    const berths = Object.fromEntries([
      berth("B7", "upper aft", 2),
      berth("B2", "", 3),
      berth("B9", null, 2),
    ]);
    expect(compactResult(JSON.stringify({ ship: "Ana Luz", berths })).split("\n")).toEqual([
      'ship="Ana Luz" berths=[keyed by id; all have port=Vigo; columns: id,deck,size.metres',
      "B7,upper aft,2",
      'B2,"",3',
      "B9,null,2]",
    ]);
  });

  test("keeps numbers as they were written, and apart from strings", () => {
    const json =
      '{"9": 12345678901234567891, "1": 1.50, "c": "007", "d": "42", "e": 42, "f": 1E400, "g": "null"}';
    expect(compactResult(json)).toBe('9=12345678901234567891 1=1.50 c="007" d="42" e=42 f=1E400 g="null"');
  });

  test.each([
    "Error: no such order",
    "",
    "{}",
    "[1,2]",
    '"a"',
    '{"a": 1, "a": 2}',
    '{"a": 1',
    "[".repeat(9999),
  ])("of text that it cannot shorten safely is that text (%#)", (content) =>
    expect(compactResult(content)).toBe(content),
  );

  test("loses no value and no structure", () => {
    const awkward = [
      "",
      " ",
      "42",
      "1.50",
      "null",
      "a b",
      "a,b",
      "a=b",
      "a.b",
      "a;b",
      "a\nb",
      '"',
      "]",
      "}",
      "退款",
    ];
    const text = fc.oneof(fc.constantFrom(...awkward), fc.string({ maxLength: 5 }));
    const { json } = fc.letrec((tie) => ({
      row: fc.record(
        { id: text, "a.b": tie("json"), kind: fc.constantFrom("x y", 1), in: fc.record({ n: tie("json") }) },
        { requiredKeys: ["id", "kind", "in"] },
      ),
      rows: fc.array(tie("row"), { maxLength: 4 }),
      json: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
        fc.array(tie("json"), { maxLength: 3 }),
        fc.dictionary(text, tie("json"), { maxKeys: 3 }),
        tie("rows"),
        fc.array(tie("rows"), { maxLength: 3 }),
        fc.dictionary(text, tie("row"), { maxKeys: 3 }),
        tie("rows").map((rows) => Object.fromEntries(rows.map((row) => [row.id, row]))),
      ),
    }));
    let tables = 0;
    const survives = (value) => {
      const content = JSON.stringify(value, null, 1);
      const compact = compactResult(content);
      if (compact.includes("columns: ")) tables += 1;
      if (compact !== content) expect(decode(compact)).toEqual(JSON.parse(content));
    };
    fc.assert(fc.property(json, survives), { seed: 7, numRuns: 1000 });
    expect(tables).toBeGreaterThan(200);
  });
});

describe("part of a large item", () => {
  const plants = Array.from({ length: 900 }, (_, at) => ({
    code: `PL-${5000 + at}`,
    name: ["fern", "ivy", "moss"][at % 3],
    height: at,
  }));
  const list = { id: "h1.1", content: JSON.stringify({ nursery: "Eastfield", plants }) };
  const notes = Array.from({ length: 400 }, (_, at) => `Bed N${at}x was weeded and watered.`);
  const diary = { id: "m4", content: `${notes.join(" ")} The quince has canker. ${notes.join(" ")}` };

  function allPages(item, wanted) {
    const pages = [partOf(item, { ...wanted, page: 1 })];
    while (pages.at(-1).includes("(next: ")) pages.push(partOf(item, { ...wanted, page: pages.length + 1 }));
    for (const page of pages) expect(countTokens(page)).toBeLessThanOrEqual(wanted.budget);
    return pages.join("\n");
  }

  test("says what it is, then gives the best match under its header, then the start", () => {
    const lines = partOf(list, { budget: 200, about: "How tall is the fern PL-5600?" }).split("\n");
    expect(lines[0]).toMatch(
      /Part of h1\.1 \(\d+ characters.* of 901 entries.*open_artifact with search or page/,
    );
    expect(lines.slice(1, 5)).toEqual([
      "plants (900 rows), columns: code,name,height",
      "PL-5600,fern,600",
      "result:",
      "nursery=Eastfield",
    ]);
  });

  test("finds a passage in prose", () => {
    expect(partOf(diary, { budget: 200, about: "What ails my quince?" })).toContain("The quince has canker.");
  });

  test("reaches every value by paging", () => {
    expect(allPages(list, { budget: 800 }).match(/PL-\d+/g)).toEqual(plants.map(({ code }) => code));
    expect(allPages(diary, { budget: 800 }).match(/N\d+x/g)).toHaveLength(800);
  });

  test("pages through the matches of a search, and says when there are none", () => {
    expect(allPages(list, { budget: 400, search: "Ivy" }).match(/fern|ivy|moss/g)).toEqual(
      Array(300).fill("ivy"),
    );
    expect(partOf(list, { budget: 400, search: "ivy PL-9999" })).toMatch(/^[^\n]*nothing matches[^\n]*$/);
    expect(partOf(list, { budget: 400, page: 999 })).toContain("there is no page 999");
  });

  test("says whose a nested row is, and cuts a long value into passages", () => {
    const content = JSON.stringify([{ id: "G-1", plants, log: diary.content }]);
    expect(partOf({ id: "t1", content }, { budget: 200, search: "PL-5007" })).toContain("[0](id=G-1).plants");
    expect(partOf({ id: "t1", content }, { budget: 200, search: "canker" })).toMatch(/\.log:\n.*has canker/);
  });

  test("keeps to the budget for a million characters with no break", () => {
    expect(countTokens(partOf({ id: "m1", content: "ab3".repeat(333_333) }, { budget: 900 }))).toBeLessThan(
      900,
    );
  });
});
