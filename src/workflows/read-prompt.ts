import { parseJson, textOf } from "../contracts/json.js";

// How the examples' stand-ins read Baton's prompts. It can go when the last stand-in does.

/** Who said what, whether the prompt holds new messages, a packet's excerpts or a whole history. */
export function talkIn(prompt: string): { speaker: string; text: string }[] {
  return [...prompt.matchAll(/^(?:- )?(user|assistant)(?: \(unverified\))?: (.*)$/gm)].map(
    ([, speaker = "", text = ""]) => ({ speaker, text: textOf(parseJson(text) ?? text) }),
  );
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.?!])\s+|(?<=[。？！\n])/).map((sentence) => sentence.trim());
}

export function lastWordsIn(prompt: string): string {
  return talkIn(prompt).findLast(({ speaker }) => speaker === "user")?.text ?? "";
}

/** The values of a key on the prompt's fact lines, guesses aside. */
export function valuesOf(key: string, prompt: string): string[] {
  const firm = prompt.replace(/^## Guesses.*\n(- .*\n?)*/m, "");
  return [...firm.matchAll(/^- (\S+)(?: \(.+?\))? = (.+?)(?: \((?:said:|before) .*)?$/gm)].flatMap(
    ([, name, value = ""]) => (name === key ? value : []),
  );
}

/** The line that tells of the latest effect with this name and argument, if one has been proposed. */
export function effectIn(prompt: string, name: string, argument = ""): string | undefined {
  return prompt.split("\n").findLast((line) => line.startsWith(`- ${name} {`) && line.includes(argument));
}
