import type { LogEntry } from "../runtime/work/log.js";
import { commandLine, inline, type JsonFlag, printJson } from "./terminal.js";

/** Runs a command that serves until SIGTERM or Ctrl-C, and gives it the time to stop cleanly. */
export async function untilStopped(serve: (stop: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  // The listeners stay after the first signal, since under npm one Ctrl-C arrives twice.
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop.abort());
  await serve(stop.signal);
}

/** One line for each thing that a worker reports. */
export function printLogEntry(entry: LogEntry, { json }: JsonFlag): void {
  const at = new Date().toISOString();
  if (json) printJson({ at, ...entry });
  else console.log(`${at} ${inline(describeLogEntry(entry))}`);
}

function describeLogEntry(entry: LogEntry): string {
  const session = "sessionId" in entry ? `${entry.workflow} ${entry.sessionId} (${entry.cause})` : "";
  switch (entry.event) {
    case "started":
      return `Running sessions of ${entry.workflows.join(", ")}, up to ${entry.concurrency} at once.`;
    case "ran":
      return `${session}: ${entry.status}, after ${entry.events} events in ${entry.ms} ms.`;
    case "failed":
      return `${session}: stopped by an error (${entry.error}). Next try in ${entry.retryInMs / 1000} s; to see it whole: ${commandLine(`resume ${entry.sessionId}`)}`;
    case "aborted":
      return `${session}: aborted, and left for another worker.`;
    case "stalled":
      return `Cannot look for work (${entry.error}). Trying until it can.`;
    case "recovered":
      return "Looking for work again.";
    case "stopping":
      return `Stopping. Sessions still running: ${entry.running}.`;
    case "stopped":
      return "Stopped.";
  }
}
