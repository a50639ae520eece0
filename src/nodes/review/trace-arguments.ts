import type { Artifact } from "../../contracts/artifact.js";
import type { Memory } from "../../contracts/context-policy.js";
import type { TracedArgument } from "../../contracts/effect.js";
import type { Fact, Source, Standing } from "../../contracts/fact.js";
import { type Json, type JsonObject, type Leaf, leavesOf, parseJson } from "../../contracts/json.js";
import { messageId } from "../../contracts/message.js";
import type { Time } from "../../contracts/time.js";
import { currentFacts, STRENGTH } from "../../packets/facts.js";
import { holds } from "../../packets/ground.js";
import type { Step } from "../step.js";

interface Trace {
  standing: Standing;
  source: Source;
  fact?: Fact;
}

/** One word with a digit in it, that is no amount, date or time: a thing to be copied, never worked out. */
function mustBeCopied(leaf: Leaf): leaf is string {
  if (typeof leaf !== "string" || !/^[!-~]{4,}$/.test(leaf) || !/[\d@]/.test(leaf)) return false;
  return !/^([-+$]?\d{1,4}|[-+$]?[\d,]*\.\d+|\d{4}-\d\d(-\d\d.*)?|\d\d?:\d\d.*)$/.test(leaf);
}

/** The identifiers among `args` that the role must have made up, or that the user has since corrected. */
export function unfoundedIdentifiers(args: JsonObject, memory: Memory, now: Time): string[] {
  const current = currentFacts(memory.facts, now);
  const stated = (facts: readonly Fact[], leaf: Leaf) =>
    facts.some((fact) => fact.standing === "stated" && fact.value === leaf);
  const affirmed = (leaf: Leaf) =>
    stated(current, leaf) || current.some((fact) => fact.value === leaf && fact.standing === "confirmed");
  const texts = [
    ...memory.messages.flatMap(({ text, toolCalls = [] }) => [text, ...toolCalls.map((call) => call.args)]),
    ...memory.artifacts.map((artifact) => (artifact.kind === "draft" ? "" : artifact.content)),
    ...memory.facts.map((fact) => (fact.source.kind === "model" ? "" : JSON.stringify(fact.value))),
  ];
  return leavesOf(args)
    .filter(mustBeCopied)
    .flatMap((leaf) => {
      if (stated(memory.facts, leaf) && !affirmed(leaf))
        return `${leaf} is a value that the user has corrected`;
      return texts.some((text) => holds(text, leaf))
        ? []
        : `${leaf} stands in no message, tool result or fact`;
    });
}

/** Finds where each argument came from. An argument is only as firm as its weakest part. */
export function traceArguments(step: Step, args: JsonObject, readable: readonly Artifact[]) {
  const subjects = new Set(leavesOf(args).map(String));
  // A fact about another order may hold the same amount by chance.
  const facts = currentFacts(step.session.facts, step.now())
    .filter((fact) => fact.subject === null || subjects.has(fact.subject))
    .reverse()
    .sort((a, b) => STRENGTH[b.standing] - STRENGTH[a.standing]);

  const cited = new Set<Fact>();
  const traced = Object.entries(args).map(([name, value]): TracedArgument => {
    const traces = leavesOf(value).map((leaf) => traceLeaf(leaf, facts, readable, step.session));
    const found = traces.filter((trace) => trace !== undefined);
    for (const { fact } of found) if (fact) cited.add(fact);
    const [weakest] = found.map((trace) => trace.standing).sort((a, b) => STRENGTH[a] - STRENGTH[b]);
    const sources = [...new Map(found.map(({ source }) => [JSON.stringify(source), source])).values()];
    return { name, value, basis: weakest && found.length === traces.length ? weakest : "computed", sources };
  });
  return { traced, cited: [...cited] };
}

function traceLeaf(
  leaf: Leaf,
  facts: Fact[],
  readable: readonly Artifact[],
  memory: Memory,
): Trace | undefined {
  // Some fact or other is always true, so a match would show nothing.
  if (typeof leaf === "boolean") return undefined;
  const fact = facts.find((each) => leavesOf(each.value).includes(leaf));
  if (fact && fact.standing !== "hypothesis") return { standing: fact.standing, source: fact.source, fact };

  for (const { id, kind, content } of readable.toReversed()) {
    const path = kind === "tool_result" ? pathTo(leaf, parseJson(content) ?? content) : undefined;
    if (path) return { standing: "confirmed", source: { kind: "artifact", id, path: path.join(".") } };
  }
  const index = memory.messages.findLastIndex(({ role, text }) => role === "user" && holds(text, leaf));
  if (index >= 0) return { standing: "stated", source: { kind: "message", id: messageId(index) } };
  return fact && { standing: "hypothesis", source: fact.source, fact };
}

/** Only a whole field counts. A value that merely stands inside a note may have been planted there. */
function pathTo(leaf: Leaf, value: Json): string[] | undefined {
  if (value === null || typeof value !== "object") return String(value) === String(leaf) ? [] : undefined;
  for (const [key, child] of Object.entries(value)) {
    const rest = pathTo(leaf, child);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
