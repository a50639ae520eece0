import { html } from "hono/html";
import type { Markup } from "../views/parts.js";
import { type Field, shownIn } from "./fields.js";

export type Option = [value: string, label: string];

export function labelled(label: string | Markup, control: Markup, hint?: string): Markup {
  return html`<label class="field"><span>${label}</span>${control}${hint && html`<small>${hint}</small>`}</label>`;
}

export function select(name: string, options: readonly Option[], chosen: string | null | undefined): Markup {
  return html`<select name="${name}">
    ${options.map(([value, label]) => html`<option value="${value}" ${value === chosen && "selected"}>${label}</option>`)}
  </select>`;
}

export function textarea(
  name: string,
  text: string | null,
  { isRequired = false, isCode = false } = {},
): Markup {
  const rows = (text ?? "").split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / 45), 0);
  const attributes = html`rows="${Math.min(Math.max(rows, 2), 16)}" ${isRequired && "required"} ${isCode && html`class="code"`}`;
  // A browser drops the first line break in a textarea, which must not be one of the text's own.
  return html`<textarea name="${name}" dir="auto" ${attributes}>${`\n${text ?? ""}`}</textarea>`;
}

export function radios(name: string, options: readonly Option[], chosen: string | null, isRequired = false) {
  return html`<div class="segments">
    ${options.map(
      ([value, label]) => html`<label>
        <input type="radio" name="${name}" value="${value}" ${value === chosen && "checked"} ${isRequired && "required"} />
        <span>${label}</span>
      </label>`,
    )}
  </div>`;
}

/** A schema's fields, holding what was typed into them or else their values. */
export function controls(fields: readonly Field[], typed: URLSearchParams, within?: string): Markup[] {
  return fields.map((field) => {
    const label = field.label || [within ?? [], field.path].flat().join(" › ") || field.name;
    const hint = [field.spec.description, field.kind === "json" && "As JSON"].filter(Boolean).join(". ");
    return labelled(label, control(field, typed.get(field.name) ?? shownIn(field)), hint);
  });
}

export function control(field: Field, text: string): Markup {
  const { name, kind, spec } = field;
  if (kind === "text" || kind === "json") return textarea(name, text, { isCode: kind === "json" });
  if (kind === "choice") return select(name, optionsOf(field), text);
  if (kind === "line") return html`<input name="${name}" value="${text}" dir="auto" autocomplete="off" />`;
  return html`<input name="${name}" value="${text}" type="number" step="${spec.type === "integer" ? 1 : "any"}" />`;
}

/** A field's own value is always among its options, or a browser would choose another in silence. */
function optionsOf(field: Field): Option[] {
  const { kind, choices, isNullable, isRequired, spec } = field;
  const blank = isNullable || !isRequired || shownIn(field) === "" ? [""] : [];
  const texts = new Set([...blank, ...choices.map((value) => shownIn({ kind, value })), shownIn(field)]);
  const inWords = (text: string) => (spec.type === "boolean" ? (text === "true" ? "Yes" : "No") : text);
  return [...texts].map((text) => [text, text ? inWords(text) : "–"]);
}
