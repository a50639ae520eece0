import { FINISHED, type SessionStatus } from "../queries.js";
import type { MemoryListings } from "./memory-listings.js";
import type { StoredRequest } from "./request-table.js";
import type { Sessions, StoredSession } from "./session-table.js";

export function memorySessions(
  sessions: Map<string, StoredSession>,
  requests: Map<string, StoredRequest>,
  content: Pick<Sessions, "prune" | "erase"> & Pick<MemoryListings, "finds">,
): Sessions {
  const versionsRun = new Map<string, Set<string>>();
  const where = (test: (session: StoredSession) => unknown) => [...sessions.values()].filter(test);
  const update = async (id: string, changes: Partial<StoredSession>) => {
    const session = sessions.get(id);
    if (session) sessions.set(id, { ...session, ...changes });
  };
  const dropRequests = (test: (request: StoredRequest) => boolean) => {
    for (const { id } of [...requests.values()].filter(test)) requests.delete(id);
  };

  return {
    async create({ id, workflow }) {
      if (sessions.has(id)) return false;
      const now = new Date().toISOString();
      const blank = { events: 0, head: null, wakeAt: null, versions: null, dropped: null };
      sessions.set(id, { id, workflow, status: "queued", createdAt: now, updatedAt: now, ...blank });
      return true;
    },
    find: async (id) => sessions.get(id),
    async list({ workflows, status, q, since = "", until, limit, offset }) {
      const all = where(
        (each) => (workflows?.includes(each.workflow) ?? true) && each.status === (status ?? each.status),
      )
        .filter(({ id }) => content.finds(q, id))
        .filter(
          ({ createdAt, updatedAt }) => updatedAt >= since && (!until || createdAt.slice(0, 10) <= until),
        )
        .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
      return { items: all.slice(offset, offset + limit), total: all.length };
    },
    begin: (id) => update(id, { status: "running" }),
    rest: update,
    async reschedule(id, { head, wakeAt }) {
      const session = sessions.get(id);
      if (session?.head === head && session.status === "waiting") await update(id, { wakeAt });
    },
    async due(workflows, now) {
      const asked = [...requests.values()].flatMap(({ sessionId, body }) => (body ? sessionId : []));
      return where(
        ({ id, status, wakeAt }) => status === "running" || (wakeAt && wakeAt <= now) || asked.includes(id),
      ).filter(({ workflow }) => workflows.includes(workflow));
    },
    outdated: async (workflow, versions) =>
      where(
        (each) => each.workflow === workflow && each.status === "waiting" && each.versions !== versions,
      ).map(({ id }) => id),
    async noteVersions(workflow, versions) {
      const all = new Set(versionsRun.get(workflow)).add(versions);
      versionsRun.set(workflow, all);
      return [...all];
    },
    finishedBefore: async (time) =>
      where(({ status, dropped }) => FINISHED.includes(status) && !dropped)
        .filter(({ updatedAt }) => updatedAt < time)
        .map(({ id }) => id),
    async prune(id) {
      await content.prune(id);
      dropRequests(({ sessionId, body }) => sessionId === id && !body);
      await update(id, { dropped: "pruned", wakeAt: null });
    },
    async erase(id, last) {
      await update(id, { dropped: "forgotten", wakeAt: null });
      await content.erase(id, last);
      dropRequests(({ sessionId }) => sessionId === id);
      for (const { stateAfter, at, sequence, hash } of last) {
        await update(id, {
          status: stateAfter as SessionStatus,
          updatedAt: at,
          events: sequence,
          head: hash,
        });
      }
    },
  };
}
