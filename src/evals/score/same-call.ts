import { stringify } from "safe-stable-stringify";
import { isObject, type Json, type JsonObject } from "../../contracts/json.js";

export interface Call {
  name: string;
  args: JsonObject;
}

/** Whether two calls' arguments say the same. A null is a key left out, and lists may come in any order. */
export function sameArguments(a: Json, b: Json): boolean {
  return stringify(canonical(a)) === stringify(canonical(b));
}

function canonical(value: Json): unknown {
  if (Array.isArray(value)) return sorted(value.map(canonical));
  if (!isObject(value)) return value;
  const fields = Object.entries(value).filter(([, each]) => each !== null);
  // Lists side by side often pair up, as old and new items do, so they may only be reordered together.
  const lists = fields.flatMap(([key, each]) => (Array.isArray(each) ? [{ key, items: each }] : []));
  const rows = lists.map(({ items }) => {
    const alike = lists.filter((other) => other.items.length === items.length);
    return items.map((_, row) =>
      Object.fromEntries(alike.map((list) => [list.key, canonical(list.items[row] ?? null)])),
    );
  });
  return [Object.fromEntries(fields.map(([key, each]) => [key, canonical(each)])), sorted(rows.flat())];
}

function sorted(items: unknown[]): string[] {
  return items.map((item) => stringify(item) ?? "").sort();
}
