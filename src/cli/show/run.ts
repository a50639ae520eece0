import type { RunResult } from "../../runtime/run-result.js";
import type { StreamPart } from "../../runtime/stream.js";
import { bold, dim, inline, printable, printJson, quoted } from "../terminal.js";
import { howToDecide, showEscalation } from "./escalation.js";

/** Where a run has stopped: its reply, what waits for staff, and its status. */
export function showRun({ sessionId, status, reply, pending, model }: RunResult): string {
  const stands = `Session ${sessionId} ${status === "failed" ? "has" : "is"} ${status}.`;
  return [
    ...(reply ? [`\n${bold("Reply to the user")}\n${quoted(reply)}`] : []),
    ...pending.map((escalation) => `\n${showEscalation(escalation)}`),
    dim(`\n${stands} ${showModel(model)}`),
  ].join("\n");
}

function showModel(model: string | null): string {
  const name = model === "stand-in" ? "the offline stand-in (rules, not a language model)" : model;
  return `Model: ${inline(name ?? "none")}.`;
}

/** Prints a turn of a chat as it streams, and returns its result. What `before` held is not told again. */
export async function showTurn(
  parts: AsyncIterable<StreamPart>,
  json: boolean | undefined,
  before: RunResult | undefined,
) {
  let speaking = false;
  const speak = (text: string) => {
    process.stdout.write(
      `${speaking ? "" : `${bold("bot")}  `}${printable(text).replaceAll("\n", "\n     ")}`,
    );
    speaking = true;
  };
  for await (const part of parts) {
    if (json) printJson(part);
    else if (part.type === "token") speak(part.text);
    else if (part.type === "handoff" && part.stage === "sent") console.log(dim(`     → ${part.role}`));
    if (part.type !== "result") continue;

    const { result } = part;
    if (json) return result;
    // A reply that staff's decision brought about was given in their process, and so was not streamed here.
    if (!speaking && result.reply && result.reply !== before?.reply) speak(result.reply);
    console.log(speaking ? "" : dim("     Nothing new."));
    if (!before) console.log(dim(`     ${showModel(result.model)}`));
    for (const escalation of result.pending) {
      if (before?.pending.some(({ id }) => id === escalation.id)) continue;
      console.log(
        dim(`\nFor staff, in another terminal: ${inline(escalation.question)}\n`) + howToDecide(escalation),
      );
    }
    return result;
  }
  return before;
}
