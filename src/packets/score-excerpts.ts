import { type Excerpt, isPleasantry, type Turn } from "./excerpts.js";
import { anyOf, RECENT_TURNS, RULES, recency } from "./rules.js";
import { closeness, ON_TOPIC, type Topic } from "./topic.js";

const CHOICE =
  /\b(?:i|we)(?:['’]d|['’]ll| would| will| do not| don['’]t)? (?:want|like|need|prefer|rather|take|choose|pick|go with|have the)\b|\b(?:instead|let['’]s|please use)\b|我[想要]|不要|帮我/i;

/** A score from 0 to 1 for each sentence that bears on the topic, or that belongs under one that does. */
export function scoreExcerpts(turns: readonly Turn[], topic: Topic): Map<Excerpt, number> {
  const scores = new Map<Excerpt, number>();
  const latestOf = new Map<string, Excerpt>();
  for (const excerpt of turns.flatMap(({ excerpts }) => excerpts)) {
    const { role, age, text, terms, parent } = excerpt;
    const isLatest = topic.exchange.has(excerpt);
    const close = Math.max(closeness(terms, topic), parent && scores.has(parent) ? ON_TOPIC : 0);
    const choice = role === "user" && close >= ON_TOPIC / 2 && CHOICE.test(text) ? RULES.userChoice : 0;
    if (!isLatest && ((close < ON_TOPIC && choice === 0) || isPleasantry(excerpt))) continue;

    const onTopic = Math.min(1, close / 2) * RULES.onTopic;
    const score = anyOf(isLatest ? RULES.latestExchange : 0, onTopic, choice);
    scores.set(excerpt, score * recency(Math.min(age, RECENT_TURNS)));

    const wording = `${role} ${parent?.text} ${text.trim()}`;
    const earlier = latestOf.get(wording);
    if (earlier) scores.set(earlier, (scores.get(earlier) ?? 0) * (1 - RULES.saidAgain));
    latestOf.set(wording, excerpt);
  }
  return new Map([...scores].filter(([, score]) => score > 0));
}
