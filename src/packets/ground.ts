import type { Artifact } from "../contracts/artifact.js";
import { conform } from "../contracts/conform.js";
import type { Finding, Source, Standing } from "../contracts/fact.js";
import { Json, type Leaf, leavesOf } from "../contracts/json.js";
import { type Message, messageId } from "../contracts/message.js";
import { later, type Time } from "../contracts/time.js";
import type { FactDefinition, Workflow } from "../contracts/workflow.js";
import type { Observation } from "./facts.js";
import { occurs } from "./occurs.js";

/** Where a quote may be looked for. */
export interface Evidence {
  messages: readonly Message[];
  artifacts: readonly Artifact[];
}

const AGREES = /^\W*(?:(?:yes|yeah|yep|correct|right|exactly)\b|是的|对[^不]|没错)/i;

/** Models change case, spacing and quotation marks when they copy, and none of those changes the sense. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s"'‘’“”\\]/g, "");
}

export function quotes(quote: string, text: string): boolean {
  const words = plain(quote);
  return words !== "" && plain(text).includes(words);
}

/** Whether `text` holds a value. A number matches by its amount, so "$1,200.00" holds 1200, and "4.50" not 4. */
export function holds(text: string, leaf: Leaf): boolean {
  const written = text.normalize("NFKC");
  if (typeof leaf !== "number") return occurs(String(leaf).normalize("NFKC"), written);
  const numbers = written.match(/(?<![A-Za-z\d.])\d+(,\d{3})*(\.\d+)?/g) ?? [];
  return numbers.some((number) => Number(number.replaceAll(",", "")) === Math.abs(leaf));
}

/** The value that a finding has under its fact's schema, or nothing if it breaks the schema. */
export function valueUnder({ schema }: FactDefinition, value: Json): Json | undefined {
  return value === null ? null : Json.safeParse(conform(schema, value).data).data;
}

/** The findings that meet the vocabulary, each with its standing. `finder` is the node that reported them. */
export function groundAll(
  findings: readonly Finding[],
  vocabulary: Workflow["facts"],
  evidence: Evidence,
  finder: string,
  now: Time,
): Observation[] {
  return findings.flatMap((finding) => {
    const definition = vocabulary.get(finding.key);
    return (definition && ground(finding, definition, evidence, finder, now)) ?? [];
  });
}

/**
 * Gives a finding its standing, from where its quote is found and whether the quote bears the value out.
 * Returns nothing if the value breaks the fact's schema.
 */
export function ground(
  finding: Finding,
  definition: FactDefinition,
  evidence: Evidence,
  finder: string,
  now: Time,
): Observation | undefined {
  const value = valueUnder(definition, finding.value);
  if (value === undefined) return undefined;

  const quote = finding.quote ?? "";
  const found = findQuote(quote, evidence, definition);
  // One of a closed set of values is a reading of the quote. Any other value has to stand in it.
  const isReading = ["enum", "boolean"].includes(definition.schema.def.type);
  const words = `${found?.agreesTo ?? ""}\n${quote}`;
  const borneOut = isReading || leavesOf(value).every((leaf) => holds(words, leaf));
  return {
    key: finding.key,
    subject: (definition.subject && finding.subject) || null,
    value,
    standing: found && borneOut ? found.standing : "hypothesis",
    source: found?.source ?? { kind: "model", id: finder },
    observedAt: now,
    expiresAt: definition.ttl ? later(now, definition.ttl) : null,
    corrects: valueUnder(definition, finding.corrects),
  };
}

function findQuote(
  quote: string,
  { messages, artifacts }: Evidence,
  definition: FactDefinition,
): { standing: Standing; source: Source; agreesTo?: string } | undefined {
  const saidBy = (role: Message["role"], standing: Standing) => {
    const index = messages.findLastIndex((message) => message.role === role && quotes(quote, message.text));
    if (index < 0) return undefined;
    // "Yes, that one" states the value that the assistant has just asked about.
    const asked = messages[index - 1];
    const agreesTo =
      asked?.role === "assistant" && AGREES.test(messages[index]?.text ?? "") ? asked.text : undefined;
    return { standing, source: { kind: "message", id: messageId(index), quote } as const, agreesTo };
  };
  const returnedByTool = () => {
    const artifact = artifacts.findLast(
      ({ kind, content }) => kind === "tool_result" && quotes(quote, content),
    );
    // A fact that has a tool of its own is confirmed by code from that tool, and never by a model's reading.
    const standing: Standing = definition.from ? "hypothesis" : "confirmed";
    return artifact && { standing, source: { kind: "artifact", id: artifact.id, quote } as const };
  };
  return saidBy("user", "stated") ?? returnedByTool() ?? saidBy("assistant", "hypothesis");
}
