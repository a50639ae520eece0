import { PassThrough } from "node:stream";
import type { Role } from "../../contracts/workflow.js";
import { isListening, readOut } from "../../models/read-out.js";
import { readyReplies, replyId } from "../reply.js";
import type { Step } from "../step.js";

export interface Speaker {
  say(piece: string): void;
  /** Ends words that turn out to be no reply, such as those beside a call, so that the next start a paragraph. */
  breakOff(): void;
  end(): Promise<void>;
}

/**
 * Passes a role's words to the user as its model writes them. There is none if nobody listens, if review could send
 * the words back, or if other words come before them or beside them.
 */
export function speakerFor(role: Role, step: Step): Speaker | undefined {
  const { session, config } = step;
  const onToken: ((text: string) => void) | undefined = config.configurable?.onToken;
  const earlier = readyReplies(session);
  const isAlone = session.tasks.every(({ status, fanOut }) => status.is !== "running" || !fanOut);
  const mayBeSentBack = role.checks.length > 0 || role.returns;
  if (role.run || mayBeSentBack || !isAlone || earlier.some(({ status }) => status !== "streamed"))
    return undefined;
  if (!onToken && !isListening(config)) return undefined;

  const pieces = new PassThrough({ objectMode: true });
  const reading = readOut(pieces, replyId(step), config).catch(() => {});
  let [opening, isMidParagraph] = [earlier.length > 0 ? "\n\n" : "", false];
  const say = (piece: string) => {
    // A role that was left behind may still be writing.
    if (pieces.writableEnded) return;
    onToken?.(opening + piece);
    pieces.write(opening + piece);
    [opening, isMidParagraph] = ["", true];
  };
  return {
    say,
    breakOff() {
      if (isMidParagraph) say("\n\n");
      isMidParagraph = false;
    },
    async end() {
      pieces.end();
      await reading;
    },
  };
}
