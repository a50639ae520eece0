import { InputError, messageOf } from "./errors.js";
import { parseUnrounded } from "./json.js";

export interface Placed {
  value: unknown;
  /** Where it stands, for errors. */
  place: string;
}

/** The values in the text of a file: one document, or JSON Lines. */
export function parseJsonFile(text: string, file: string): Placed[] {
  try {
    return [parse(text, file)];
  } catch (error) {
    const lines = text.split(/\r\n?|\n/);
    const filled = lines.filter((line) => line.trim() !== "");
    const isLines = /\.(jsonl|ndjson)$/i.test(file) || /^(\{.*\}|\[.*\])$/s.test(filled[0]?.trim() ?? "");
    if (!isLines) throw error;
    // Trimming also drops the byte order mark that each of several joined files may bring.
    return lines.flatMap((line, index) =>
      line.trim() ? parse(line.trim(), `${file}, line ${index + 1}`) : [],
    );
  }
}

function parse(text: string, place: string): Placed {
  try {
    return { value: parseUnrounded(text), place };
  } catch (error) {
    throw new InputError(`${place} is not valid JSON: ${locate(messageOf(error), text)}.`);
  }
}

/** How many characters Node quotes before a token that it did not expect. */
const QUOTED_BEFORE = 10;

/** Node gives a position in characters, or only quotes the text around it, and an editor wants a line. */
function locate(message: string, text: string): string {
  const [, fault, position] = /^(.*?)(?: in JSON)? at position (\d+)/s.exec(message) ?? [];
  if (position) return `${fault} at ${lineAndColumn(text, Number(position))}`;
  const [, token, cut, around = ""] = /^Unexpected token '(.+?)', (\.\.\.)?"(.*)"/s.exec(message) ?? [];
  if (!token) return message;
  const found = cut ? text.indexOf(around) + QUOTED_BEFORE : text.indexOf(token);
  return `Unexpected token '${token}' at ${lineAndColumn(text, found)}`;
}

function lineAndColumn(text: string, position: number): string {
  const before = text.slice(0, position).split("\n");
  const column = `column ${(before.at(-1)?.length ?? 0) + 1}`;
  return text.includes("\n") ? `line ${before.length}, ${column}` : column;
}
