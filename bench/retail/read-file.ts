import { readFileSync } from "node:fs";
import { InputError } from "baton";
import { z } from "zod";

/** Reads and parses a file of the user's. Whatever goes wrong is reported with the file's path. */
export function readFile<Value>(path: string, parse: (text: string) => Value): Value {
  return placing(path, () => {
    const text = new TextDecoder().decode(readFileSync(path));
    if (text.trim() === "") throw new Error("it is empty.");
    return parse(text);
  });
}

export function placing<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) throw error;
    const why = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new InputError(`Cannot read ${place}: ${why}`);
  }
}
