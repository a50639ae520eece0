import type { Requests, StoredRequest, WaitingRequest } from "./request-table.js";
import type { StoredSession } from "./session-table.js";

export function memoryRequests(
  requests: Map<string, StoredRequest>,
  sessions: ReadonlyMap<string, StoredSession>,
): Requests {
  return {
    async add(request) {
      if (sessions.get(request.sessionId)?.dropped) return undefined;
      const standing = [...requests.values()].find(
        ({ id, slot }) => id === request.id || (slot !== null && slot === request.slot),
      );
      if (!standing) requests.set(request.id, request);
      return standing ?? request;
    },
    find: async (id) => requests.get(id),
    waiting: async (sessionId) =>
      [...requests.values()].filter(
        (each): each is WaitingRequest => each.sessionId === sessionId && !!each.body,
      ),
    async finish(id, refusal) {
      const request = requests.get(id);
      if (request?.body)
        requests.set(id, { ...request, body: null, refusal, slot: refusal ? null : request.slot });
    },
  };
}
