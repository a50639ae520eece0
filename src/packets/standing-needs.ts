import { type Excerpt, isQuestion, type Turn } from "./excerpts.js";
import type { Topic } from "./topic.js";

/** The wordings by which a user lays something down, the surest first. */
const WORDINGS = [
  // Health, access and diet, and whatever is said to hold from now on.
  /al+erg|intoleran|anaphyla|epipen|co?eliac|diabet|asthma|epilep|pregnan|medicat|wheelchair|disab|\b(?:deaf|blind|vegan|vegetarian|halal|kosher|gluten|lactose|never(?! mind)|always|whenever|whatever|from now on|going forward|under no circumstances|at all times|(?:please )?(?:remember|note|(?:keep|bear) in mind) that)\b|过敏|忌口|吃素|轮椅|千万|务必|一律|以后/i,
  // Limits, bans and preferences.
  /\b(?:must|mustn['’]t|cannot|can['’]t(?! (?:remember|recall|find|wait))|avoid|prefer|rather|budget|limit|at (?:most|least)|maximum|deadline|make sure|only (?:by|in|on|after|before|use|eat)|nothing (?:over|above|after|before|with)|(?:no|not) (?:more|later|earlier) than|(?:under|below|over|above|up to|exceed) \W?\d+)\b|(?:^|please |[,;] )(?:do not|don['’]t|no [a-z]+[ ,])|不能|不要|不吃|必须|只能|预算|不超过/i,
  // What users say of themselves and their own, and what does not suit them.
  /\b(?:(?:i|we)(?:['’](?:m|re|ve got)| am| are| have| use| live| work| keep| only (?:have|want|take|read|speak)| hate| dislike| do not| don['’]t| get| need \w+ to be)|(?:my|our) (?:son|daughter|child|children|kids?|baby|wife|husband|partner|mother|father) (?:is|are)|(?:my|our) \w+(?: \w+)? (?:has|have|needs|uses|does not|doesn['’]t))\b(?! (?:\w+ly |just |also |been )?(?:\w+ing\b|\w+ed (?:in|out|up|off)(?: now| again)?[.,!]))|\b(?:makes?|gives?|for|call|contact|suits?) (?:me|us)\b|\b(?:don['’]t|doesn['’]t|do not|does not) (?:work|suit)\b/i,
];

/** Phrases in those wordings that are only about the chat itself. */
const PASSING =
  /\b(?:(?:don['’]t|do not) (?:\w+ )?(?:have|know|remember|recall)|not sure|sorry|thank|glad|happy|ready|fine|okay|confirm|proceed)/i;

/**
 * The sentences in which the user lays down a need, a limit or a preference, those that matter most first. Among
 * equals, what the talk never came back to leads, since nothing else in the packet will tell of it.
 */
export function standingNeeds(turns: readonly Turn[], { isBackground, uses }: Topic): Excerpt[] {
  const said = turns.flatMap(({ role, age, excerpts }) => (role === "user" && age > 0 ? excerpts : []));
  const needs = said.flatMap((excerpt) => {
    const wording = wordingOf(excerpt);
    if (wording < 0) return [];
    const words = [...excerpt.terms].filter((term) => !isBackground(term));
    if (wording > 0 && words.length === 0) return [];
    const repeats = words.reduce((sum, word) => sum + (uses.get(word) ?? 1), 0) / Math.max(words.length, 1);
    return { excerpt, wording, repeats };
  });
  needs.reverse().sort((a, b) => a.wording - b.wording || a.repeats - b.repeats);
  const different = new Map(needs.toReversed().map(({ excerpt }) => [excerpt.text.trim(), excerpt]));
  return needs
    .map(({ excerpt }) => excerpt)
    .filter((excerpt) => different.get(excerpt.text.trim()) === excerpt);
}

/** The place of a sentence's wording among `WORDINGS`, or -1 if it lays nothing down. */
function wordingOf(excerpt: Excerpt): number {
  const wording = WORDINGS.findIndex((pattern) => pattern.test(excerpt.text));
  if (wording <= 0) return wording;
  // "My account is 5512" gives a value, which travels by the topic or as a fact.
  const givesValue = wording === WORDINGS.length - 1 && excerpt.identifiers.length > 0;
  return givesValue || isQuestion(excerpt) || PASSING.test(excerpt.text) ? -1 : wording;
}
