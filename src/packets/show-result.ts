import { type Fields, isFields, isScalar, parseExact, type Value } from "./exact-json.js";
import { jsonLine } from "./one-line.js";
import { linesOf, sentencesOf } from "./sentences.js";
import { isIdentifier, termsOf } from "./terms.js";
import { countTokens } from "./tokens.js";

/**
 * A tool's result as a model reads it: an object as `name=value` pairs, and a list of like objects as a table with
 * one header. Every value is kept as it was written. Text that is not JSON, or would not get shorter, is unchanged.
 */
export function compactResult(content: string): string {
  const value = parseExact(content);
  if (value === undefined || isScalar(value)) return content;
  const text = (isFields(value) && !tableOf(value) ? showFields(value) : show(value)) || content;
  return text.length < content.length ? text : content;
}

const WORD = /^[^\s\p{C}"=,;()[\]{}]+$/u;
const WORDS = /^[^\s\p{C}"=,;()[\]{}]+(?: [^\s\p{C}"=,;()[\]{}]+)*$/u;
const NAME = /^[\p{L}\p{N}_#$@/-]+$/u;
/** A string that reads as a number, a boolean or null keeps its quotes. */
const LIKE_LITERAL = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

/** `bare` says which strings need no quotes: spaces part the fields of an object, but not the cells of a row. */
function show(value: Value, bare = WORD, oneLine = false): string {
  if (typeof value === "string")
    return bare.test(value) && !LIKE_LITERAL.test(value) ? value : jsonLine(value);
  if (isScalar(value)) return value.literal;
  const table = oneLine ? undefined : tableOf(value);
  if (table) return `[${[table.header, ...table.rows].join("\n")}]`;
  if (isFields(value)) return `{${showFields(value, oneLine)}}`;
  return `[${value.map((item) => show(item, WORDS, oneLine)).join(",")}]`;
}

function showFields(fields: Iterable<[string, Value]>, oneLine = false): string {
  let text = "";
  let gap = "";
  for (const [name, value] of fields) {
    const shown = show(value, WORD, oneLine);
    text += `${gap}${showName(name)}=${shown}`;
    gap = shown.includes("\n") ? "\n" : " ";
  }
  return text;
}

function showName(name: string): string {
  return NAME.test(name) ? name : jsonLine(name);
}

interface Column {
  name: string;
  /** One for each row. A row that lacks the field has none, which is shown as an empty cell. */
  cells: (Value | undefined)[];
}

/** With fewer rows than this, saying once what all of them share saves nothing. */
const MIN_ROWS_TO_SHARE = 3;

/** A list of like objects, such objects under keys, or lists of them, as a header and one line for each object. */
function tableOf(value: Value[] | Fields): { header: string; rows: string[] } | undefined {
  const items = [...value.values()];
  const isGrouped = Array.isArray(value) && items.every((item) => Array.isArray(item) && item.length > 0);
  const objects = isGrouped ? items.flat() : items;
  const columns = objects.length > 1 && objects.every(isFields) ? columnsOf(objects, "", 0.7) : undefined;
  if (!columns) return undefined;

  const notes: string[] = [];
  if (isGrouped) {
    const cells = items.flatMap((item, at) => (item as Value[]).map(() => ({ literal: String(at + 1) })));
    columns.unshift({ name: "(group)", cells });
  } else if (isFields(value)) {
    const keys = [...value.keys()];
    const id = columns.find(({ cells }) => cells.every((cell, at) => cell === keys[at]));
    if (id) notes.push(`keyed by ${id.name}`);
    else columns.unshift({ name: "(key)", cells: keys });
  }

  const shown = columns.map(({ cells }) =>
    cells.map((cell) => (cell === undefined ? "" : show(cell, WORDS, true))),
  );
  const varies = shown.map(
    (cells) => cells.length < MIN_ROWS_TO_SHARE || cells.some((cell) => cell !== cells[0]),
  );
  if (!varies.includes(true)) varies.fill(true);
  const shared = columns.filter((_, at) => !varies[at]);
  if (shared.length > 0) {
    const fields = shared.map(({ name, cells }) => `${name}=${show(cells[0] as Value, WORD, true)}`);
    notes.push(`all have ${fields.join(" ")}`);
  }
  const names = columns.filter((_, at) => varies[at]).map(({ name }) => name);
  const varying = shown.filter((_, at) => varies[at]);
  return {
    header: [...notes, `columns: ${names.join(",")}`].join("; "),
    rows: objects.map((_, row) => varying.map((cells) => cells[row]).join(",")),
  };
}

/** The columns of `objects`, if they fill at least `fill` of the cells. Like objects inside become `size.width`. */
function columnsOf(objects: readonly Fields[], prefix: string, fill: number): Column[] | undefined {
  const names = new Set(objects.flatMap((object) => [...object.keys()]));
  const filled = objects.reduce((sum, { size }) => sum + size, 0);
  if (objects.some(({ size }) => size === 0) || filled < fill * names.size * objects.length) return undefined;
  return [...names].flatMap((field) => {
    const name = prefix + showName(field);
    const cells = objects.map((object) => object.get(field));
    return (cells.every(isFields) && columnsOf(cells, `${name}.`, 1)) || { name, cells };
  });
}

/** A row or a passage of a large item. Those that follow each other under one heading show it once. */
interface Piece {
  heading: string;
  text: string;
}

/** In characters. A piece is also kept well under the budget, so that every page has room for one. */
const PIECE_SIZE = { least: 40, most: 600 };
/** The tokens that are set aside for the first line. */
const FIRST_LINE = 60;

/**
 * About `budget` tokens of an item that is too large for a prompt. `about` puts what matches it best before the
 * item's start. `search` keeps only what matches, and `page` counts from 1, through the matches or the whole item.
 */
export function partOf(
  item: { id: string; content: string },
  wanted: { budget: number; about?: string; search?: string; page?: number },
): string {
  const room = wanted.budget - FIRST_LINE;
  const all = piecesOf(item.content, Math.max(PIECE_SIZE.least, Math.min(PIECE_SIZE.most, room)));
  const search = wanted.search?.trim();
  const best = !search && wanted.page === undefined && wanted.about ? bestMatches(all, wanted.about) : [];
  const pieces = search ? searchIn(all, search) : [...new Set([...best, ...all])];

  const page = Math.max(1, Math.floor(wanted.page ?? 1));
  let lines: string[] = [];
  let [start, end] = [0, 0];
  for (let at = 1; at <= page && start < pieces.length; at += 1) {
    start = end;
    lines = fillPage(pieces, start, room);
    end = start + lines.length;
  }

  const range = `${start + 1}-${end} of ${pieces.length}`;
  let shown = search ? `matches ${range}` : `entries ${range}`;
  if (best.length > 0) shown = `${lines.length} of ${all.length} entries, the best matches first`;
  if (lines.length === 0) shown = pieces.length === 0 ? "nothing matches" : `there is no page ${page}`;
  const next = end < pieces.length && best.length === 0 ? ` (next: ${page + 1})` : "";
  const size = `${item.content.length} characters in all`;
  const more = `For more, call open_artifact with search or page${next}.`;
  return [`[Part of ${item.id} (${size}): ${shown}. ${more}]`, ...lines].join("\n");
}

/** The pieces from `start` on that fit `room`, and always one. Each has its heading before it if that is new. */
function fillPage(pieces: readonly Piece[], start: number, room: number): string[] {
  const lines: string[] = [];
  let left = room;
  for (let at = start; at < pieces.length; at += 1) {
    const { heading, text } = pieces[at] as Piece;
    const isNew = heading !== "" && (at === start || heading !== pieces[at - 1]?.heading);
    const line = isNew ? `${heading}\n${text}` : text;
    left -= countTokens(`${line}\n`);
    if (left < 0 && lines.length > 0) break;
    lines.push(line);
  }
  return lines;
}

function piecesOf(content: string, size: number): Piece[] {
  const pieces: Piece[] = [];

  function add(path: string, value: Value): void {
    const heading = `${path || "result"}:`;
    if (isScalar(value)) {
      const texts = typeof value === "string" && value.length > size ? passagesOf(value, size) : [value];
      for (const text of texts) pieces.push({ heading, text: show(text, WORDS) });
      return;
    }
    const table = tableOf(value);
    if (table && [table.header, ...table.rows].every((line) => line.length <= size)) {
      const heading = `${path || "result"} (${table.rows.length} rows), ${table.header}`;
      for (const text of table.rows) pieces.push({ heading, text });
      return;
    }
    const large: [string, Value][] = [];
    let name = "";
    for (const [key, inner] of value.entries()) {
      const isItem = typeof key === "number";
      const text = isItem ? show(inner, WORDS, true) : showFields([[key, inner]], true);
      if (text.length <= size || isEmpty(inner)) pieces.push({ heading, text });
      else large.push([isItem ? `[${key}]` : `${path && "."}${showName(key)}`, inner]);
      // The first field of a list's item is most often its id, which tells whose the parts below it are.
      if (!name && path.endsWith("]") && !isItem && text.length <= PIECE_SIZE.least) name = `(${text})`;
    }
    for (const [step, inner] of large) add(path + name + step, inner);
  }

  const value = parseExact(content);
  if (value === undefined || isScalar(value) || isEmpty(value)) {
    return passagesOf(content, size).map((text) => ({ heading: "", text: text.trimEnd() }));
  }
  add("", value);
  return pieces;
}

function isEmpty(value: Value): boolean {
  return isFields(value) ? value.size === 0 : Array.isArray(value) && value.length === 0;
}

/** Each line of `text`, a long one in runs of whole sentences of up to `size` characters. */
function passagesOf(text: string, size: number): string[] {
  const words = new RegExp(`.{1,${size}}(?:$|(?<=\\s))|.{1,${size}}`, "gsu");
  return linesOf(text).flatMap((line) => {
    if (line.length <= size) return line.trim() === "" ? [] : [line];
    const passages = [""];
    for (const part of sentencesOf(line).flatMap((sentence) => sentence.match(words) ?? [])) {
      if ((passages.at(-1) as string).length + part.length > size) passages.push(part);
      else passages[passages.length - 1] += part;
    }
    return passages;
  });
}

/** The pieces that hold `search` as it is written, or else all its words, or else its identifiers and most words. */
function searchIn(pieces: readonly Piece[], search: string): Piece[] {
  const texts = pieces.map(({ heading, text }) => `${heading} ${text}`.toLowerCase());
  const terms = [...termsOf(search)];
  const holding = (parts: string[]) =>
    pieces.filter((_, at) => parts.every((part) => texts[at]?.includes(part)));
  const exact = holding([search.toLowerCase()]);
  if (exact.length > 0 || terms.length === 0) return exact;
  const complete = holding(terms);
  return complete.length > 0 ? complete : bestMatches(holding(terms.filter(isIdentifier)), search, true);
}

/** The pieces that match `query` at least half as well as the best does, best first. A rare word counts for more. */
function bestMatches(pieces: readonly Piece[], query: string, countCommon = false): Piece[] {
  const texts = pieces.map(({ text }) => text.toLowerCase());
  const scores = new Map<Piece, number>();
  for (const term of [...termsOf(query)].slice(-MAX_QUERY_TERMS)) {
    const holders = pieces.filter((_, at) => texts[at]?.includes(term));
    const rarity = Math.log((pieces.length + Number(countCommon)) / holders.length);
    if (rarity > 0) for (const piece of holders) scores.set(piece, (scores.get(piece) ?? 0) + rarity);
  }
  const ranked = pieces.filter((piece) => scores.has(piece));
  const scoreOf = (piece?: Piece) => (piece && scores.get(piece)) ?? 0;
  ranked.sort((a, b) => scoreOf(b) - scoreOf(a));
  return ranked.filter((piece) => scoreOf(piece) >= scoreOf(ranked[0]) / 2);
}

/** Each term costs a pass over the item, and a query can be a whole message. */
const MAX_QUERY_TERMS = 100;
