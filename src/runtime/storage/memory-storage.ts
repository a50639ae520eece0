import { MemorySaver } from "@langchain/langgraph";
import type { Claim, Claims } from "../../contracts/effect.js";
import type { LedgerEvent, LedgerStore } from "../../contracts/ledger-event.js";
import { memoryAttachments } from "../../graph/memory-attachments.js";
import { localLocks, sessionLock, withLock } from "./locks.js";
import { memoryEscalations } from "./memory-escalations.js";
import { memoryListings } from "./memory-listings.js";
import { memoryRequests } from "./memory-requests.js";
import { memorySessions } from "./memory-sessions.js";
import { memoryTallies } from "./memory-tallies.js";
import type { StoredRequest } from "./request-table.js";
import { quickToRead } from "./serializer.js";
import type { StoredSession } from "./session-table.js";
import type { Storage } from "./storage.js";

type Ledgers = Map<string, LedgerEvent[]>;

/** Storage that lasts as long as the object does: for evals and tests, which want no database. */
export function memoryStorage(): Storage {
  const checkpointer = new MemorySaver();
  checkpointer.serde = quickToRead(checkpointer.serde);
  const claims = new Map<string, Claim & { sessionId: string }>();
  const ledgers: Ledgers = new Map();
  const stored = new Map<string, StoredSession>();
  const requests = new Map<string, StoredRequest>();
  const attachments = new Map<string, Map<string, Buffer>>();
  const locks = localLocks();
  const ledger = memoryLedger(ledgers);
  const files = memoryAttachments(attachments);
  const listings = memoryListings(stored);

  async function prune(sessionId: string) {
    attachments.delete(sessionId);
    await checkpointer.deleteThread(sessionId);
  }
  const sessions = memorySessions(stored, requests, {
    prune,
    finds: listings.finds,
    async erase(sessionId, last) {
      await prune(sessionId);
      listings.erase(sessionId);
      for (const claim of claims.values()) {
        if (claim.sessionId === sessionId)
          Object.assign(claim, { argsDigest: "", outcome: claim.outcome && "" });
      }
      const erased = (await ledger.read(sessionId)).map((event) => ({ ...event, payload: null as never }));
      ledgers.set(sessionId, [...erased, ...last]);
    },
  });

  return {
    checkpointer,
    claims: memoryClaims(claims),
    attachments: {
      get: files.get,
      put: async (id, hash, bytes) => (stored.get(id)?.dropped ? undefined : files.put(id, hash, bytes)),
    },
    ledger,
    sessions,
    requests: memoryRequests(requests, stored),
    escalations: memoryEscalations(ledgers, stored, listings),
    tallies: memoryTallies(stored, ledgers),
    listings,
    withSession: (sessionId, work, wait) =>
      withLock(locks, { ...sessionLock(sessionId), waitMs: Number.POSITIVE_INFINITY, ...wait }, work),
    reconnecting: (work) => work(),
    close: async () => {},
  };
}

function memoryClaims(claims: Map<string, Claim & { sessionId: string }>): Claims {
  return {
    async find(effectId) {
      const claim = claims.get(effectId);
      return claim && { argsDigest: claim.argsDigest, outcome: claim.outcome };
    },
    take: async ({ effectId, ...claim }) =>
      !claims.has(effectId) && Boolean(claims.set(effectId, { ...claim, outcome: null })),
    async settle(effectId, outcome) {
      const claim = claims.get(effectId);
      if (claim) claim.outcome ??= claim.argsDigest === "" ? "" : outcome;
    },
  };
}

function memoryLedger(ledgers: Ledgers): LedgerStore {
  return {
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
  };
}
