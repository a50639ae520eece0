import { InputError, messageOf, RefusedError } from "../../contracts/errors.js";
import type { RunResult } from "../run-result.js";
import { isLostConnection } from "../storage/reconnect.js";
import type { DueSession } from "./sweep.js";

/** One line of a worker's log. It never holds anything from a conversation. */
export type LogEntry =
  | { event: "started"; workflows: string[]; concurrency: number }
  | ({ event: "ran"; status: RunResult["status"]; events: number; ms: number } & DueSession)
  | ({ event: "failed"; error: string; retryInMs: number } & DueSession)
  | ({ event: "aborted" } & DueSession)
  | { event: "stalled"; error: string }
  | { event: "recovered" }
  | { event: "stopping"; running: number }
  | { event: "stopped" };

/** Any other error's message may quote a conversation, so only its kind is told. */
export function withoutContent(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return withoutContent(error.errors[0]);
  if (error instanceof InputError || error instanceof RefusedError || isLostConnection(error))
    return messageOf(error);
  const { name = "Error", code } = Object(error) as Partial<NodeJS.ErrnoException>;
  return code ? `${name} ${code}` : name;
}
