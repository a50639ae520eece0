import { coveredBy, type Fact } from "../../contracts/fact.js";
import { type Json, type JsonObject, leavesOf } from "../../contracts/json.js";
import { currentFacts, sameTopic, stillHolds } from "../../packets/facts.js";
import type { Step } from "../step.js";
import type { Returned } from "./returned.js";

/**
 * The facts that a proposal rests on: those that its arguments cite, what the role required or was told of the
 * user's wishes, what it knew of the arguments' subjects, and all that disagrees with any of these.
 */
export function evidenceFor(
  step: Step,
  { role, envelope, facts }: Returned,
  args: JsonObject,
  cited: Fact[],
): Fact[] {
  const current = currentFacts(step.session.facts, step.now());
  const sentOrFound = [...envelope.facts, ...facts];
  const seen = current.filter((fact) => stillHolds(fact, sentOrFound));
  const required = coveredBy(role.needs.required, seen);
  const stated = seen.filter((fact) => fact.standing === "stated");

  const about = (values: Json) => {
    const subjects = leavesOf(values).map(String);
    return seen.filter((fact) => fact.subject !== null && subjects.includes(fact.subject));
  };
  // Where the arguments name no subject, as an email's do not, the required facts say what it is about.
  const named = about(args);
  const records = named.length > 0 ? named : about(required.map((fact) => fact.value));

  const key = [...cited, ...required, ...records, ...stated];
  return [...new Set([...key, ...current.filter((fact) => key.some((other) => sameTopic(fact, other)))])];
}
