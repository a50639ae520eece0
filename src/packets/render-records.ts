import { isObject, type Json } from "../contracts/json.js";
import { jsonLine } from "./one-line.js";
import { type Field, isSmall, repeatsArgument, type ToolRecord, type ToolResult } from "./records.js";
import { remembered } from "./remembered.js";

/** Text that can be mistaken neither for a separator nor for the start of a heading or a fact. */
const PLAIN = /^(?![-#]+(?: |$))[^\s\p{C}"=|,[\]{}]+(?: [^\s\p{C}"=|,[\]{}]+)*$/u;

/** The call, then those of its records that are `shown`. Like records in a row make a table with one header. */
export function renderResult(result: ToolResult, shown: readonly ToolRecord[]): string[] {
  const { artifact, args, head, records } = result;
  const own = shown.filter((record) => record === head || record.isDetail).flatMap(({ fields }) => fields);
  const news = own.filter((field) => !repeatsArgument(field, args));
  const part = shown.length < records.length ? ` [part of ${plain(artifact.id)}]` : "";
  const lines = [`- ${renderCall(result)}${part}${news.length > 0 ? `: ${renderFields(news)}` : ""}`];

  const rest = shown.filter((record) => record !== head && !record.isDetail && record.fields.length > 0);
  for (const [index, record] of rest.entries()) {
    const name = renderName(record.path || "result");
    const label = record.path === rest[index - 1]?.path ? name : name + countOf(record.path, rest, records);
    const continues = alike(record, rest[index - 1]);
    if (!continues && !alike(record, rest[index + 1])) {
      lines.push(`  ${label}: ${renderFields(record.fields)}`);
      continue;
    }
    if (!continues) lines.push(`  ${label}: ${namesOf(record.fields).join("|")}`.trimEnd());
    lines.push(`   |${record.fields.map(([, value]) => renderValue(value)).join("|")}`);
  }
  return lines;
}

/** A large argument is shown as `…`. Its values are among the result's records. */
export const renderCall = remembered(({ artifact, args }: ToolResult): string => {
  const shown = args.map(([name, value]) => renderFields([[name, isSmall(value) ? value : "…"]]));
  return `${plain(artifact.name)}(${shown.join(", ")})`;
});

export const renderRecord = remembered(
  ({ path, fields }: ToolRecord): string => `${path ? `${renderName(path)}: ` : ""}${renderFields(fields)}`,
);

/** A list that is shown in part says so, or a reader would take the part for the whole. */
function countOf(path: string, shown: readonly ToolRecord[], all: readonly ToolRecord[]): string {
  const [some, total] = [shown, all].map(
    (list) => list.filter((each) => each.parent && !each.isDetail && each.path === path).length,
  );
  return some === total ? "" : ` (${some} of ${total})`;
}

function alike(a: ToolRecord, b: ToolRecord | undefined): boolean {
  return (
    a.path === b?.path &&
    a.fields.length === b.fields.length &&
    a.fields.every(([name], at) => name === b.fields[at]?.[0])
  );
}

function renderFields(fields: readonly Field[]): string {
  const names = namesOf(fields);
  return fields.map(([, value], at) => `${names[at] ? `${names[at]}=` : ""}${renderValue(value)}`).join(", ");
}

/** Of `options.colour, options.size`, the second is written `.size`. */
function namesOf(fields: readonly Field[]): string[] {
  const owner = (name = "") => name.slice(0, Math.max(name.lastIndexOf("."), 0));
  return fields.map(([name], at) => {
    const repeated = owner(name) === owner(fields[at - 1]?.[0]);
    return name && renderName(repeated ? name.slice(owner(name).length) : name);
  });
}

function renderName(name: string): string {
  return /^[\p{L}\p{N}_.[][\p{L}\p{N}_.[\] /-]*$/u.test(name) ? name : jsonLine(name);
}

export function renderValue(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(renderValue).join(", ")}]`;
  if (isObject(value)) return `{${renderFields(Object.entries(value))}}`;
  return typeof value === "string" ? plain(value) : String(value);
}

function plain(text: string): string {
  return PLAIN.test(text) ? text : jsonLine(text);
}
