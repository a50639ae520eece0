import { MemorySaver } from "@langchain/langgraph";
import { Mutex } from "async-mutex";
import type { Claim } from "../../contracts/claims.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { closes } from "../../ledger/closes.js";
import type { Storage } from "./storage.js";

/** Storage that lasts as long as the object does: for evals and tests, which want no database. */
export function memoryStorage(): Storage {
  const claims = new Map<string, Claim>();
  const sessions = new Map<string, { id: string; workflow: string }>();
  const ledgers = new Map<string, LedgerEvent[]>();
  const locks = new Map<string, Mutex>();
  const allEvents = () => [...ledgers.values()].flat();
  const raised = () => allEvents().flatMap((event) => (event.type === "escalation.raised" ? event : []));

  return {
    checkpointer: new MemorySaver(),
    claims: {
      find: async (effectId) => claims.get(effectId),
      take: async ({ effectId, argsDigest }) => add(claims, effectId, { argsDigest, outcome: null }),
      async settle(effectId, outcome) {
        const claim = claims.get(effectId);
        if (claim?.outcome === null) claims.set(effectId, { ...claim, outcome });
      },
    },
    ledger: {
      read: async (sessionId) => [...(ledgers.get(sessionId) ?? [])],
      async append(events) {
        return events.filter((event) => {
          const ledger = ledgers.get(event.sessionId) ?? [];
          ledgers.set(event.sessionId, ledger);
          const standing = ledger[event.sequence - 1];
          if (standing && standing.hash !== event.hash) {
            throw new Error(`Another event stands at place ${event.sequence} of session ${event.sessionId}.`);
          }
          ledger[event.sequence - 1] ??= event;
          return !standing;
        });
      },
    },
    sessions: {
      create: async (session) => add(sessions, session.id, session),
      find: async (id) => sessions.get(id),
    },
    escalations: {
      open: async () =>
        raised()
          .filter(
            ({ sessionId, payload }) =>
              !ledgers.get(sessionId)?.some((each) => closes(each, payload.escalation.id)),
          )
          .map(({ sessionId, payload, at }) => ({ sessionId, escalation: payload.escalation, raisedAt: at })),
      sessionOf: async (id) => raised().find(({ payload }) => payload.escalation.id === id)?.sessionId,
    },
    withSession(sessionId, work) {
      const lock = locks.get(sessionId) ?? new Mutex();
      locks.set(sessionId, lock);
      return lock.runExclusive(work);
    },
    close: async () => {},
  };
}

function add<T>(map: Map<string, T>, key: string, value: T): boolean {
  return !map.has(key) && Boolean(map.set(key, value));
}
