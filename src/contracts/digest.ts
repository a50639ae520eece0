import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** SHA-256 of the value as JSON with sorted keys, so that their order does not matter. */
export function digest(value: unknown): string {
  return createHash("sha256")
    .update(stringify(value) ?? "")
    .digest("hex");
}

export function sameValue(a: unknown, b: unknown): boolean {
  return stringify(a) === stringify(b);
}
