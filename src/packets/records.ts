import type { Artifact } from "../contracts/artifact.js";
import { sameValue } from "../contracts/digest.js";
import { isObject, type Json, type JsonObject, leavesOf, textOf } from "../contracts/json.js";
import { parseExact, toJson } from "./exact-json.js";
import { remembered } from "./remembered.js";
import { linesOf, sentencesOf } from "./sentences.js";
import { identifiersIn, isIdentifier, termsOf } from "./terms.js";

export type Field = [name: string, value: Json];

/** The values of a tool's result that belong together: an order's own fields, one of its items, its address. */
export interface ToolRecord {
  kind: "record";
  /** The id of its artifact. */
  source: string;
  /** Where it stands in the result, such as `items`. Records with one path are alike. */
  path: string;
  /** Names the records that it is an alternative to: those in the same place in any result of the same tool. */
  list: string;
  fields: Field[];
  /** The terms of its values. */
  terms: Set<string>;
  identifiers: string[];
  /** The record that it is part of, which travels with it. Only a result's head has none. */
  parent?: ToolRecord;
  /** Whether it holds plain fields of the result's own that the head had no room for. */
  isDetail?: boolean;
}

export interface ToolResult {
  artifact: Artifact;
  args: Field[];
  argumentTerms: Set<string>;
  /** The identifiers that it was looked up by, as terms. */
  keys: string[];
  /** Stands for the call, and holds the result's own plain fields. */
  head: ToolRecord;
  /** The head, then the rest in the result's order. */
  records: ToolRecord[];
}

/** A record holds no more than this, so that any one of them fits a packet. */
const MAX_FIELDS = 16;
const MAX_VALUE_LENGTH = 240;
const HEAD_FIELDS = 2;

const resultOf = remembered(parseResult);

/** The tool results among `artifacts`, as records, oldest first. */
export function resultsIn(artifacts: readonly Artifact[]): ToolResult[] {
  return artifacts
    .filter(({ kind }) => kind === "tool_result")
    .map(resultOf)
    .filter((result) => !isNote(result))
    .sort((a, b) => a.artifact.position - b.artifact.position);
}

/** A call that takes only prose and returns nothing is a model's note to itself. */
function isNote({ artifact, args }: ToolResult): boolean {
  return (
    artifact.content.trim() === "" &&
    args.every(([, value]) => typeof value === "string" && value.includes(" "))
  );
}

function parseResult(artifact: Artifact): ToolResult {
  const args = fieldsOf(artifact.args);
  const records: ToolRecord[] = [];

  function add(path: string, fields: Field[], parent?: ToolRecord): ToolRecord {
    const terms = termsOf(fields.map(wordsFor).join(" "));
    const identifiers = identifiersIn(terms);
    const list = `${artifact.name} ${parent ? path.replace(/\[\d+]/g, "") : "(head)"}`;
    const record: ToolRecord = {
      kind: "record",
      source: artifact.id,
      path,
      list,
      fields,
      terms,
      identifiers,
      parent,
    };
    records.push(record);
    return record;
  }

  function addObject(path: string, fields: Field[], parent?: ToolRecord): ToolRecord {
    // The head goes with every row, so its lists, objects and unset fields are records of their own.
    const stays = ([, value]: Field) => isSmall(value) && (parent !== undefined || !isFilled(value));
    const isUnset = ([name, value]: Field) => !parent && name !== "" && value === null;
    const own = fields.filter((field) => stays(field) && !isUnset(field));
    const first = parent || fields.every(stays) ? own.slice(0, MAX_FIELDS) : headFields(own, args);
    const others = chunks(own.filter((field) => !first.includes(field)));
    const record = add(path, first, parent);
    for (const more of [...others, ...chunks(fields.filter(isUnset))]) {
      add(path, more, record).isDetail = parent === undefined;
    }
    for (const [name, value] of fields.filter((field) => !stays(field))) {
      addValue([path, name].filter(Boolean).join("."), value, record);
    }
    return record;
  }

  function addValue(path: string, value: Json, parent: ToolRecord): void {
    if (isSmall(value)) {
      add(path, [["", value]], parent);
    } else if (Array.isArray(value)) {
      for (const [index, each] of value.entries()) {
        addValue(Array.isArray(each) ? `${path}[${index}]` : path, each, parent);
      }
    } else if (isObject(value)) {
      for (const row of rowsOf(value)) addObject(path, flatten(row), parent);
    } else {
      const sentences = linesOf(textOf(value)).flatMap(sentencesOf);
      for (const sentence of sentences) if (sentence.trim()) add(path, [["", sentence.trim()]], parent);
    }
  }

  const head = addObject("", fieldsOf(artifact.content));
  // An argument that is too large for the call's line becomes records too, unless the result repeats it.
  for (const [name, value] of args.filter(([, each]) => !isSmall(each))) {
    const isRepeated = leavesOf(value).every((leaf) => artifact.content.includes(String(leaf)));
    if (!isRepeated) addValue(["arguments", name].filter(Boolean).join("."), value, head);
  }
  const argumentTerms = termsOf(
    args.flatMap(([, value]) => (isSmall(value) ? leavesOf(value) : [])).join(" "),
  );
  return { artifact, args, argumentTerms, keys: identifiersIn(argumentTerms), head, records };
}

/** Nobody says "waterproof: true". They say "waterproof". */
function wordsFor([name, value]: Field): string {
  if (value === true || value === "yes") return name.replace(/.*\./, "");
  return value === false || value === null ? "" : textOf(value);
}

/** The head of a result with rows travels with each of them. It keeps the few words that say what the result is. */
function headFields(fields: readonly Field[], args: readonly Field[]): Field[] {
  const news = fields.filter((field) => !repeatsArgument(field, args));
  const words = news
    .filter(([, value]) => typeof value === "string" && !isIdentifier(value))
    .slice(0, HEAD_FIELDS);
  return fields.filter((field) => words.includes(field) || !news.includes(field));
}

export function repeatsArgument([name, value]: Field, args: readonly Field[]): boolean {
  return args.some((arg) => arg[0] === name && sameValue(arg[1], value));
}

function chunks(fields: Field[]): Field[][] {
  const count = Math.ceil(fields.length / MAX_FIELDS);
  return Array.from({ length: count }, (_, at) => fields.slice(at * MAX_FIELDS, (at + 1) * MAX_FIELDS));
}

/** A JSON object's fields. Anything else is one field with no name. */
function fieldsOf(text: string): Field[] {
  if (text.trim() === "") return [];
  const exact = parseExact(text);
  const value = exact === undefined ? text : toJson(exact);
  return isObject(value) && !isKeyedList(value) ? Object.entries(value) : [["", value]];
}

/** An object of like objects is a list, with each row under a key. */
function isKeyedList(object: JsonObject): boolean {
  return isFilled(object) && Object.entries(object).every(([key, row]) => isObject(row) && /\d/.test(key));
}

function rowsOf(object: JsonObject): JsonObject[] {
  if (!isKeyedList(object)) return [object];
  return Object.entries(object as Record<string, JsonObject>).map(([key, row]) =>
    Object.values(row).includes(key) ? row : { "#": key, ...row },
  );
}

/** The fields of `row`, with those of the objects inside it as `options.colour`. */
function flatten(row: JsonObject): Field[] {
  return Object.entries(row).flatMap(([name, value]): Field[] =>
    isObject(value) && isFilled(value) && !isKeyedList(value)
      ? flatten(value).map(([inner, leaf]) => [`${name}.${inner}`, leaf])
      : [[name, value]],
  );
}

function isFilled(value: Json): value is Json[] | JsonObject {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** A short value, or a short list of plain ones. */
export function isSmall(value: Json): boolean {
  if (Array.isArray(value) ? value.some(isFilled) : isFilled(value)) return false;
  return textOf(value).length <= MAX_VALUE_LENGTH;
}
