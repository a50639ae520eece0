import type { Fact } from "../../contracts/fact.js";
import { leavesOf } from "../../contracts/json.js";
import { holds } from "../../packets/ground.js";
import { groupBy } from "../../packets/group-by.js";
import { directHandoffIn, type RoleHandoff, toRoles } from "../replay/handoff-account.js";
import type { Run } from "../replay/runs.js";

/** A fact of one role. `fact` is its key, or the role's own words for something that it lacked. */
export interface RoleFact {
  role: string;
  fact: string;
}

export interface FactUse {
  /** What roles said that they lacked, at the ack or in a return. */
  lacking: RoleFact[];
  /** A fact that a role was sent is cited if any return or tool call of the role's in the run repeats it. */
  cited: RoleFact[];
  uncited: RoleFact[];
}

export function factUseIn({ handoffs }: Run): FactUse {
  const use: FactUse = { lacking: [], cited: [], uncited: [] };
  for (const [role, own] of groupBy(toRoles(handoffs), ({ to }) => to)) {
    for (const fact of new Set(own.flatMap(lackedIn))) use.lacking.push({ role, fact });

    const words = own.flatMap(wordsOf).join("\n");
    const carried = own.filter(couldCitePacket).flatMap(({ sent }) => sent?.envelope.facts ?? []);
    for (const [fact, versions] of groupBy(carried, ({ key }) => key)) {
      use[versions.some((each) => isCited(each, words)) ? "cited" : "uncited"].push({ role, fact });
    }
  }
  return use;
}

/**
 * A role that failed or handed off had no chance to cite anything. One that goes on from an earlier packet was sent
 * no facts anew, and may have cited them in an earlier run.
 */
function couldCitePacket({ sent, returned }: RoleHandoff): boolean {
  if (!returned || sent?.envelope.continues) return false;
  return returned.packet.outcome !== "failed" && !directHandoffIn(returned);
}

export function lackedIn({ refusal, returned }: RoleHandoff): string[] {
  return refusal?.check === "context_complete" ? refusal.missing : (returned?.packet.missing ?? []);
}

function wordsOf({ returned }: RoleHandoff): string[] {
  if (!returned) return [];
  const { outcome: _, failure: __, ...said } = returned.packet;
  return [...leavesOf(said).map(String), ...returned.reads.map(({ args }) => args)];
}

function isCited({ key, value }: Fact, words: string): boolean {
  return [key, ...leavesOf(value)].some((leaf) => holds(words, leaf));
}
