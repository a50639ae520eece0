import { parseJson, textOf } from "../../../contracts/json.js";

export const ORDER_ID = /\b[A-Z]-\d{4}\b/gi;

/** Who said what, whether the prompt holds new messages, a packet's excerpts or a whole history. */
export function talkIn(prompt: string): { speaker: string; text: string }[] {
  return [...prompt.matchAll(/^(?:- )?(user|assistant)(?: \(unverified\))?: (.*)$/gm)].map(
    ([, speaker = "", text = ""]) => ({ speaker, text: textOf(parseJson(text) ?? text) }),
  );
}

export function lastWordsIn(prompt: string): string {
  return talkIn(prompt).findLast(({ speaker }) => speaker === "user")?.text ?? "";
}

/** The values of a key on the prompt's fact lines, guesses aside. */
export function valuesOf(key: string, prompt: string): string[] {
  const firm = prompt.replace(/^## Guesses.*\n(- .*\n?)*/m, "");
  return [...firm.matchAll(/^- (\S+)(?: \(.+?\))? = (.+?)(?: \(said: .*)?$/gm)].flatMap(
    ([, name, value = ""]) => (name === key ? value : []),
  );
}

/** The line that tells of the latest effect with this name and order, if one has been proposed. */
export function effectIn(prompt: string, name: string, orderId = ""): string | undefined {
  return prompt.split("\n").findLast((line) => line.startsWith(`- ${name} {`) && line.includes(orderId));
}

/** Picks the English or the Chinese wording, by the customer's last words. */
export function wordingFor(prompt: string): (english: string, chinese: string) => string {
  const isChinese = /\p{Script=Han}/u.test(lastWordsIn(prompt));
  return (english, chinese) => (isChinese ? chinese : english);
}
