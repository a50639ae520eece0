import type { AgentCard } from "@a2a-js/sdk";
import {
  A2AError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import { type A2ARequestHandler, type ServerCallContext, validateVersion } from "@a2a-js/sdk/server";
import { InputError, RefusedError } from "../../contracts/errors.js";
import type { Tasks } from "./tasks.js";

/** A2A's methods. The SDK's own handler would keep a second copy of each task, which staff's decisions never reach. */
export function requestHandler(card: AgentCard, tasks: Tasks): A2ARequestHandler {
  const method =
    <Params, Result>(act: (params: Params) => Promise<Result>) =>
    async (params: Params, { requestedVersion }: ServerCallContext) => {
      validateVersion(requestedVersion, card, "JSONRPC");
      return act(params).catch((error) => Promise.reject(forCaller(error)));
    };
  const unsupported = () => {
    throw new UnsupportedOperationError("This agent has no streams and no extended card. Poll with GetTask.");
  };
  const noPush = () => Promise.reject(new PushNotificationNotSupportedError());
  return {
    getAgentCard: async () => card,
    sendMessage: method((request) => tasks.send(request)),
    getTask: method(({ id, historyLength }) => tasks.get(id, historyLength)),
    listTasks: method((request) => tasks.list(request)),
    cancelTask: method(({ id }) => tasks.cancel(id)),
    sendMessageStream: unsupported,
    resubscribe: unsupported,
    getAuthenticatedExtendedAgentCard: unsupported,
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}

/** The SDK would send any error's message, so an error that is not the caller's to mend is logged and replaced. */
function forCaller(error: unknown): Error {
  if (error instanceof InputError) return new RequestMalformedError(error.message);
  if (error instanceof RefusedError) return new UnsupportedOperationError(error.message);
  if (error instanceof A2AError) return error;
  console.error(error);
  return new Error("The server failed, and its log says why. It is safe to send the same message again.");
}
