import type { Context } from "hono";
import { InputError } from "../../contracts/errors.js";
import { isObject, type Json, parseJson, textOf } from "../../contracts/json.js";
import { escapesIn } from "../views/text.js";
import { type Field, shownIn } from "./fields.js";

/** What was typed into a form. A browser sends each line break as CRLF, whatever the field held. */
export async function typedIn(c: Context): Promise<URLSearchParams> {
  const fields = [...new URLSearchParams(await c.req.text())];
  return new URLSearchParams(
    fields.map(([name, text]): [string, string] => [name, text.replace(/\r\n?/g, "\n")]),
  );
}

/** `before` with what was typed over it. A field that was left alone keeps its value to the last character. */
export function readFields(
  fields: readonly Field[],
  typed: URLSearchParams,
  before?: Json,
): Json | undefined {
  return fields.reduce((whole, field) => {
    const text = typed.get(field.name);
    return text === null || text === shownIn(field) ? whole : put(whole, field.path, readField(field, text));
  }, before);
}

function readField(field: Field, text: string): Json | undefined {
  const { kind, choices, isNullable, isRequired } = field;
  const isText = kind === "line" || kind === "text";
  const label = field.path.join(".") || field.name;
  if (text.trim() === "") {
    if (isNullable) return null;
    if (!isRequired) return undefined;
    if (!isText) throw new InputError(`${label} needs a value.`);
  }
  if (isText) return restored(text, textOf(field.value ?? ""), label);
  // Whatever is not among the choices, or is no number, is left for the schema to refuse.
  if (kind === "choice") return choices.find((value) => shownIn({ kind, value }) === text) ?? text;
  if (kind === "number") return Number.isFinite(Number(text)) ? Number(text) : text;
  const value = parseJson(text);
  if (value === undefined) throw new InputError(`${label} is not JSON. Put text in double quotes.`);
  return value;
}

/** Undoes what showing `original` did to it, so that the part of a text that nobody edited stays as it was. */
function restored(typed: string, original: string, label: string): string {
  let text = original.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed;
  for (const [spelt, character] of escapesIn(original)) {
    if (original.includes(spelt) && text.includes(spelt)) {
      throw new InputError(
        `${label} holds ${spelt} both as one character and as six, which look alike here. Edit it through the API.`,
      );
    }
    text = text.replaceAll(spelt, character);
  }
  return text;
}

function put(whole: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  const own = isObject(whole) ? whole : {};
  const { [key]: before, ...others } = own;
  const child = put(before, rest, value);
  return child === undefined ? others : { ...own, [key]: child };
}
