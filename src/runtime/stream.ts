import { EventEmitter, on } from "node:events";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import { tokensOf, unsaidPart } from "../models/read-out.js";
import type { RunResult } from "./run-result.js";

/** `handoff` and `token` parts are safe to show a user. `result` also holds what is meant for staff. */
export type StreamPart =
  | { type: "handoff"; handoffId: string; role: string; stage: "sent" | "returned" }
  | { type: "token"; text: string }
  | { type: "result"; result: RunResult };

export interface RunOptions {
  /** Stops the run. What is checkpointed stays, and the turn is finished when the session is next used. */
  signal?: AbortSignal;
  /** Told of each of this run's events once it is stored. */
  onEvent?(event: LedgerEvent): void;
  /** Told of a role's words as its model writes them, where review could not send them back. */
  onToken?(text: string): void;
}

/**
 * Any call of the runtime's, as a stream. It carries what the ledger records and the words that are meant for the
 * user, and no other model call can reach it. Leaving the loop early aborts the run.
 */
export async function* stream(
  run: (options: RunOptions) => Promise<RunResult>,
  { signal }: Pick<RunOptions, "signal"> = {},
): AsyncGenerator<StreamPart> {
  const left = new AbortController();
  const emitter = new EventEmitter();
  const events = on(emitter, "event", { close: ["end"] });
  const running = run({
    signal: AbortSignal.any([left.signal, ...(signal ? [signal] : [])]),
    onEvent: (event) => emitter.emit("event", event),
    onToken: (text) => emitter.emit("event", text),
  });
  const ended = Promise.allSettled([running]).then(() => emitter.emit("end"));

  try {
    let [streamed, hasReplied] = ["", false];
    for await (const [event] of events as AsyncIterable<[LedgerEvent | string]>) {
      if (typeof event !== "string" && event.type !== "turn.ended") {
        yield* progressIn(event);
        continue;
      }
      // Finishing an aborted turn first makes two replies in one run.
      if (hasReplied && streamed === "") yield { type: "token", text: "\n\n" };
      const isPiece = typeof event === "string";
      const pieces = isPiece ? [event] : tokensOf(unsaidPart(event.payload.reply, streamed));
      for (const text of pieces) yield { type: "token", text };
      [streamed, hasReplied] = isPiece ? [streamed + event, hasReplied] : ["", true];
    }
    yield { type: "result", result: await running };
  } finally {
    left.abort();
    await ended;
  }
}

function progressIn(event: LedgerEvent): StreamPart[] {
  const handoffId = event.handoffId ?? "";
  switch (event.type) {
    case "handoff.sent":
      return [{ type: "handoff", handoffId, role: event.payload.envelope.handoffTo, stage: "sent" }];
    case "handoff.returned":
    case "handoff.refused":
      return [{ type: "handoff", handoffId, role: event.actor, stage: "returned" }];
    default:
      return [];
  }
}
