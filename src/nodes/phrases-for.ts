import { defaultPhrases, type Phrases } from "../contracts/phrases.js";
import type { Step } from "./step.js";

/** A single message may be only a number or an "ok", and so tell nothing of the user's language. */
const MESSAGES_CONSIDERED = 3;

export function phrasesFor({ session, workflow }: Step): Phrases {
  const recent = session.messages.filter(({ role }) => role === "user").slice(-MESSAGES_CONSIDERED);
  return { ...defaultPhrases(recent.map(({ text }) => text).join(" ")), ...workflow.phrases };
}
