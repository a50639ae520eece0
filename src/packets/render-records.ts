import { sameValue } from "../contracts/digest.js";
import { isObject, type Json } from "../contracts/json.js";
import { jsonLine } from "./one-line.js";
import type { Field, ToolRecord, ToolResult } from "./records.js";

const MAX_ARGUMENT_LENGTH = 160;
/** Text that can be mistaken neither for a separator nor for the start of a heading or a fact. */
const PLAIN = /^(?![-#]+(?: |$))[^\s\p{C}"=|,[\]{}]+(?: [^\s\p{C}"=|,[\]{}]+)*$/u;

/** The call, then those of its records that are `shown`. Like records in a row make a table with one header. */
export function renderResult(result: ToolResult, shown: readonly ToolRecord[]): string[] {
  const { artifact, args, head, records } = result;
  const news = head.fields.filter((field) => !args.some((arg) => sameValue(arg, field)));
  const part = shown.length < records.length ? ` [part of ${plain(artifact.id)}]` : "";
  const lines = [`- ${renderCall(result)}${part}${news.length > 0 ? `: ${renderFields(news)}` : ""}`];

  const rest = shown.filter((record) => record !== head && record.fields.length > 0);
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

export function renderCall({ artifact, args, records }: ToolResult): string {
  // A full result shows what became of a nested argument. Beside a bare "ok" or an error, nothing else does.
  const brief = (value: Json) =>
    records.length > 1 && Array.isArray(value) && value.some(isObject) ? "…" : value;
  const shown = args.map(([name, value]) => renderFields([[name, brief(value)]]));
  const cut = shown.map((arg) =>
    arg.length > MAX_ARGUMENT_LENGTH ? `${arg.slice(0, MAX_ARGUMENT_LENGTH)}…` : arg,
  );
  return `${plain(artifact.name)}(${cut.join(", ").toWellFormed()})`;
}

export function renderRecord({ path, fields }: ToolRecord): string {
  return `${path ? `${renderName(path)}: ` : ""}${renderFields(fields)}`;
}

/** A list that is shown in part says so, or a reader would take the part for the whole. */
function countOf(path: string, shown: readonly ToolRecord[], all: readonly ToolRecord[]): string {
  const [some, total] = [shown, all].map(
    (list) => list.filter((each) => each.parent && each.path === path).length,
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
