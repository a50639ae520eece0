import type { Artifact } from "../contracts/artifact.js";
import type { ContextRequest, Verdict } from "../contracts/context-policy.js";
import type { Item, Material } from "./material.js";
import { oneLine } from "./one-line.js";
import type { ToolResult } from "./records.js";
import { remembered } from "./remembered.js";
import { renderFact } from "./render-facts.js";
import { renderCall, renderRecord } from "./render-records.js";

/** Why each section, draft, fact, record and sentence is in a packet or out of it. */
export function explain(
  { memory, mustCarry }: ContextRequest,
  { facts, results, turns }: Material,
  latestDrafts: readonly Artifact[],
  reasonFor: (item: Item) => Verdict["reason"],
): Verdict[] {
  const drafts = memory.artifacts.filter(({ kind }) => kind === "draft");
  return [
    ...mustCarry.map(({ heading, lines }) =>
      verdict("section", heading, oneLine(lines.join("; ")), "must-carry"),
    ),
    ...drafts.map((draft) => {
      const reason = latestDrafts.includes(draft) ? "must-carry" : "superseded";
      return verdict("draft", draft.id, oneLine(`${draft.name}, version ${draft.version}`), reason);
    }),
    ...facts.map((fact) => verdict("fact", fact.id, renderFact(fact), reasonFor(fact))),
    ...results
      .flatMap(recordsInWords)
      .map(({ record, text }) => verdict("record", record.source, text, reasonFor(record))),
    ...turns
      .flatMap(({ excerpts }) => excerpts)
      .map((each) => verdict("excerpt", each.source, oneLine(`${each.role}: ${each.text}`), reasonFor(each))),
  ];
}

const recordsInWords = remembered((result: ToolResult) =>
  result.records.map((record) => ({
    record,
    text: oneLine(`${record.parent ? "" : renderCall(result)} ${renderRecord(record)}`),
  })),
);

function verdict(kind: Verdict["kind"], source: string, text: string, reason: Verdict["reason"]): Verdict {
  return {
    kind,
    source,
    text,
    included: reason === "must-carry" || reason === "relevant",
    reason,
  };
}
