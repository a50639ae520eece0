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
  const rest = shown.filter((record) => record !== head && !record.isDetail && record.fields.length > 0);
  const starts = rest.flatMap(({ path }, at) => (path === rest[at - 1]?.path ? [] : at));
  return [
    `- ${renderCall(result)}${part}${news.length > 0 ? `: ${renderFields(news)}` : ""}`,
    ...starts.flatMap((start, at) => {
      const path = rest[start]?.path ?? "";
      const rows = rest.slice(start, starts[at + 1]).map(({ fields }) => fields);
      return renderRows(renderName(path || "result") + countOf(path, rest, records), rows);
    }),
  ];
}

/** The fields that all rows have are columns. A row's other fields follow its last cell, each under its name. */
function renderRows(label: string, rows: readonly Field[][]): string[] {
  const named = (row: Field[], name: string) => row.find((field) => field[0] === name);
  const columns = rows[0]?.filter(([name]) => rows.every((row) => named(row, name))) ?? [];
  if (rows.length === 1 || columns.length === 0) return rows.map((row) => ` ${label}: ${renderFields(row)}`);
  const lines = rows.map((row) => {
    const cells = columns.map(([name]) => named(row, name) as Field);
    const others = row.filter((field) => !cells.includes(field));
    const texts = cells.map(([, value]) => renderValue(value));
    return ` |${[...texts, ...(others.length > 0 ? [renderFields(others)] : [])].join("|")}`;
  });
  return [` ${label}: ${namesOf(columns).join("|")}`.trimEnd(), ...lines];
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
