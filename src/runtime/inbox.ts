import type { Escalation } from "../contracts/escalation.js";
import type { Time } from "../contracts/time.js";
import { groupBy } from "../packets/group-by.js";
import { raisingOf } from "./question.js";
import { readVerified, type Unverified } from "./read-verified.js";
import type { OpenQuestion } from "./storage/escalation-table.js";
import type { Storage } from "./storage/storage.js";

export type InboxItem = Escalation & { sessionId: string; raisedAt: Time };

/** Reads each open question from its session's ledger. A session whose ledger was altered is named in its place. */
export async function readQuestions<Row extends OpenQuestion>(storage: Storage, rows: readonly Row[]) {
  const found = new Map<string, InboxItem>();
  const unverified: Unverified[] = [];
  for (const [sessionId, own] of groupBy(rows, ({ sessionId }) => sessionId)) {
    let { events, problem } = await readVerified(storage, sessionId);
    for (const { id } of own) {
      const raising = raisingOf(events, id);
      if (raising) found.set(id, { ...raising.payload.escalation, sessionId, raisedAt: raising.at });
      else problem ??= `the question ${id} was erased from it`;
    }
    if (problem) unverified.push({ sessionId, workflow: own[0]?.workflow ?? "", problem });
  }
  const questions = rows.flatMap((row) => {
    const item = found.get(row.id);
    return item ? { item, row } : [];
  });
  return { questions, unverified };
}
