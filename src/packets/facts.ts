import { sameValue } from "../contracts/digest.js";
import type { Fact, Standing } from "../contracts/fact.js";
import type { Json } from "../contracts/json.js";
import type { Time } from "../contracts/time.js";

/** A fact that has its standing, but no place among the session's facts yet. */
export type Observation = Omit<Fact, "id" | "supersedes"> & { corrects?: Json };

export type FactStatus = "current" | "superseded" | "expired";

export const STRENGTH: Record<Standing, number> = { confirmed: 2, stated: 1, hypothesis: 0 };

/** Every step asks this many times over, and in a long session `flatMap` is several times slower than these loops. */
function supersededAmong(facts: readonly Fact[]): Set<string> {
  const ids = new Set<string>();
  for (const { supersedes } of facts) for (const id of supersedes) ids.add(id);
  return ids;
}

/** Tells of any of `facts` whether it still holds. */
export function statusAmong(facts: readonly Fact[], now: Time): (fact: Fact) => FactStatus {
  const superseded = supersededAmong(facts);
  return (fact) => {
    if (superseded.has(fact.id) || fact.value === null) return "superseded";
    return fact.expiresAt !== null && fact.expiresAt <= now ? "expired" : "current";
  };
}

export function currentFacts(facts: readonly Fact[], now: Time): Fact[] {
  const statusOf = statusAmong(facts, now);
  return facts.filter((fact) => statusOf(fact) === "current");
}

/** Whether two facts speak of the same thing. */
export function sameTopic(a: Pick<Fact, "key" | "subject">, b: Pick<Fact, "key" | "subject">): boolean {
  return a.key === b.key && alike(a.subject, b.subject);
}

/** People and models write "Mug" and "mug" for one thing. */
function alike(a: Json | undefined, b: Json): boolean {
  return typeof a === "string" && typeof b === "string"
    ? a.toLowerCase() === b.toLowerCase()
    : sameValue(a, b);
}

/** The facts to append to `known`: the observations that add something, each naming what it supersedes. */
export function admit(known: readonly Fact[], observations: readonly Observation[]): Fact[] {
  const superseded = supersededAmong(known);
  let live = known.filter((fact) => !superseded.has(fact.id));
  const admitted: Fact[] = [];

  for (const observation of observations) {
    const repeated = live.filter((fact) => repeats(observation, fact));
    const replaced = live.filter((fact) => !repeated.includes(fact) && replaces(observation, fact));
    if (replaced.length === 0 && (repeated.length > 0 || observation.value === null)) continue;

    const { corrects: _, ...fields } = observation;
    const gone = [...replaced, ...repeated.filter((fact) => fact.standing === observation.standing)];
    const id = `f${known.length + admitted.length + 1}`;
    const fact = { id, ...fields, supersedes: gone.map((each) => each.id) };
    live = [...live.filter((each) => !gone.includes(each)), fact];
    admitted.push(fact);
  }
  return admitted;
}

/** It says what `fact` says, no more firmly and for no longer. What a user says again is news: it is meant now. */
function repeats(observation: Observation, fact: Fact): boolean {
  if (observation.outdatedBy || !sameTopic(observation, fact) || !sameValue(observation.value, fact.value))
    return false;
  const lastsUntil = (time: Time) => fact.expiresAt === null || time <= fact.expiresAt;
  if (observation.standing !== fact.standing) {
    return STRENGTH[observation.standing] < STRENGTH[fact.standing] && lastsUntil(observation.observedAt);
  }
  const restated = fact.standing === "stated" && observation.source.id !== fact.source.id;
  return !restated && lastsUntil(observation.expiresAt ?? observation.observedAt);
}

/** A weaker standing never replaces a stronger one: the two stay side by side, as a disagreement. */
function replaces(observation: Observation, fact: Fact): boolean {
  const { key, subject, value, standing, source, corrects } = observation;
  if (key !== fact.key) return false;
  if (observation.outdatedBy) return sameTopic(observation, fact) && sameValue(source, fact.source);
  if (fact.outdatedBy) return sameTopic(observation, fact) && standing === "confirmed";
  if (STRENGTH[standing] < STRENGTH[fact.standing]) return false;

  const namesIt =
    corrects != null && (alike(corrects, fact.value) || (value === null && alike(corrects, fact.subject)));
  if (!sameTopic(observation, fact)) return namesIt && (subject === null || fact.subject === null);

  const isRuling = source.kind === "decision";
  const takesBack = value === null && subject !== null;
  // With no subject, a second statement may be of a second thing, so it is no update of the first.
  const isUpdate =
    standing === fact.standing && (standing === "confirmed" || (standing === "stated" && subject !== null));
  return namesIt || isRuling || takesBack || isUpdate || sameValue(value, fact.value);
}

/** Whether what `fact` said is still held, by it or by a later observation of the same value. */
export function stillHolds(fact: Fact, current: readonly Pick<Fact, "key" | "subject" | "value">[]): boolean {
  return current.some((other) => sameTopic(fact, other) && sameValue(fact.value, other.value));
}
