import type { z } from "zod";

/** The caller gave something that cannot be used: a file, a setting, an id, a definition. Nothing was changed. */
export class InputError extends Error {
  override name = "InputError";
}

/** The request is well formed, but may not be carried out now: a decision already made, a folder in use. */
export class RefusedError extends Error {
  override name = "RefusedError";
}

export function messageOf(error: unknown): string {
  // Where a pause can be taken, it is thrown on to LangGraph and never gets here.
  if (error instanceof Error && "interrupts" in error && Array.isArray(error.interrupts)) {
    const asked = JSON.stringify(error.interrupts[0]?.value);
    return `it called interrupt(${asked}), which pauses only a tool or a role, and not under Baton's runtime`;
  }
  return error instanceof Error ? error.message : String(error);
}

/** The first few of zod's issues on one line, each with its path. */
export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** Parses a value at a border, or throws an `InputError` that names `place`. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(`${place}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
