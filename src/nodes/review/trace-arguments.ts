import type { Artifact } from "../../contracts/artifact.js";
import type { Memory } from "../../contracts/context-policy.js";
import type { TracedArgument } from "../../contracts/effect.js";
import type { Fact } from "../../contracts/fact.js";
import { type JsonObject, type Leaf, leavesOf } from "../../contracts/json.js";
import type { Time } from "../../contracts/time.js";
import { currentFacts, STRENGTH } from "../../packets/facts.js";
import { holds } from "../../packets/ground.js";
import { factsNow, type Step } from "../step.js";
import { placedLeaves, traceLeaf } from "./trace-leaf.js";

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
      // The path of a new file stands nowhere whole, so it is judged by its parts.
      const parts = leaf.startsWith("/") ? leaf.split("/").filter(mustBeCopied) : [leaf];
      return parts.every((part) => texts.some((text) => holds(text, part)))
        ? []
        : `${leaf} stands in no message, tool result or fact`;
    });
}

/** Finds where each argument came from. An argument is only as firm as its weakest part. */
export function traceArguments(step: Step, args: JsonObject, readable: readonly Artifact[]) {
  const subjects = new Set(leavesOf(args).map(String));
  // A fact about another order may hold the same amount by chance.
  const facts = factsNow(step)
    .filter((fact) => fact.subject === null || subjects.has(fact.subject))
    .reverse()
    .sort((a, b) => STRENGTH[b.standing] - STRENGTH[a.standing]);
  const evidence = { facts, readable, messages: step.session.messages };

  const cited = new Set<Fact>();
  const traced = Object.entries(args).map(([name, value]): TracedArgument => {
    const traces = placedLeaves(value, [name]).map((leaf) => traceLeaf(leaf, evidence));
    const found = traces.filter((trace) => trace !== undefined);
    for (const { fact } of found) if (fact) cited.add(fact);
    const [weakest] = found.map((trace) => trace.standing).sort((a, b) => STRENGTH[a] - STRENGTH[b]);
    const sources = [...new Map(found.map(({ source }) => [JSON.stringify(source), source])).values()];
    return { name, value, basis: weakest && found.length === traces.length ? weakest : "computed", sources };
  });
  // A match that is too doubtful to show may yet be the source, and an approval must not outlive that.
  for (const leaf of leavesOf(args)) {
    const firmest = typeof leaf !== "boolean" && facts.find(({ value }) => leavesOf(value).includes(leaf));
    if (firmest) cited.add(firmest);
  }
  return { traced, cited: [...cited] };
}
