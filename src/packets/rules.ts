/**
 * Every judgement of the ranker, by name. A weight of 0 switches its rule off. `test/packets/rules.test.ts` has a
 * case for each rule, and checks that the case fails without it.
 */
export const RULES = {
  // These go in first, in this order. Each weight is the share of the budget that the rule may take.
  /** The user's newest message is what the receiver has to answer. */
  newestMessage: 0.25,
  /** A need, limit or preference that the user has laid down holds whatever the talk is about now. */
  standingNeeds: 0.1,
  /** Facts are the shortest and surest account of a session. */
  facts: 0.5,
  /** A yes agrees to all of the message before it, so that message goes in whole if it fits the share. */
  wholeProposal: 0.25,

  // The topic is made of the words of the goal, the tools and the latest exchange. These rules adjust it.
  /** A word that is in at least this many older messages, and in a sixth of them, singles nothing out. */
  backgroundWords: 5,
  /** If the goal touches none of the talk, the latest exchange reaches back until it has this many terms. */
  reachBack: 20,
  /** The words of the facts belong to the topic. */
  factWords: 0.75,
  /** So do those of the records that score well, which finds the sentence in which one was chosen. */
  recordWords: 0.5,

  // A sentence's score.
  /** The user's newest message cannot be understood without what it answers. */
  latestExchange: 0.65,
  /** What the user said on the topic. */
  userOnTopic: 0.25,
  /** What the user asked for or chose needs only half as much of the topic, since losing it costs more. */
  userChoice: 0.2,
  /** What the assistant said on the topic counts for less, since it only passes on what it was told. */
  assistantOnTopic: 0.2,
  /** Talk counts for less with each turn that has passed. */
  olderTalk: 0.25,
  /** Only this many turns from before the recent ones are drawn on, so that packets do not grow with a chat. */
  fewOlderTurns: 3,
  /** A sentence that is said again word for word loses this much of its score. */
  saidAgain: 1,

  // The chance that a tool's result matters. It starts from how well the talk describes one of its records.
  /** An assistant lists many records and the user picks one, so the assistant's mention loses this much. */
  assistantMention: 0.6,
  /** Small numbers alone point to no record, since any quantity can equal one by chance. */
  bareNumbers: 1,
  /** A tool that is off the topic is not brought in by an aside, one shared word or an old mention of its argument. */
  sideLookUp: 1,
  /** The result was fetched to answer the user's newest message. */
  justFetched: 0.8,
  /** But it loses this much of that if another role fetched it for a task of its own. */
  otherRolesWork: 1,
  /** A lone record was fetched in the turn before, and the user's answer is curt or shares a word with it. */
  justShown: 0.3,
  /** The result is nothing but an id, such as the customer's, which later calls are likely to need. */
  foundId: 0.4,
  /** It was looked up by a value of a record that matters, as a customer's profile is by an order's customer. */
  lookedUpByRecord: 0.5,
  /** A search loses this much when it is made again with some of its arguments changed. */
  refinedSearch: 0.5,
  /** Each further result of one tool counts for less, since a few whole results serve better than bits of many. */
  manyResults: 0.25,

  // A record's score. It starts from how well the talk describes the record.
  /** A short list in a result that matters is likely to be wanted whole. */
  shortList: 0.85,
  /** Any row of a long list may be the one that the user is about to choose. */
  openChoice: 0.15,
  /** Those two lose this much once the talk has singled out a row of the list. */
  choiceMade: 0.7,
  /** A result's own plain fields, such as a status or a total, say what its rows mean. */
  ownFields: 0.3,
  /** A row with no field for a parameter of the receiver's tools loses this much. */
  fitsNoParameter: 0.8,
  /** If the tools are not known, a row with no id that a call could name loses this much. */
  noIdentifier: 0.4,
  /** Each argument has to come from somewhere, so the best row of each list that has one is lifted toward this. */
  bestForParameter: 1.5,
  /** The receiver must know of a call to its own tool, so as not to repeat it. The rows matter that much less. */
  alreadyDone: 0.7,

  // The order in which the scored items are taken.
  /** A record loses this much if its values are in the packet already. */
  nothingNew: 0.55,
  /** A sentence gains this much if it has an identifier that the packet lacks. */
  newIdentifier: 1,
  /** A score is divided by the item's length to this power, so that the shorter of two like items goes first. */
  shorterFirst: 0.15,
};

/** An item that scores less than this is unrelated, and no budget takes it. */
export const MIN_SCORE = 0.1;

/** How many of the user's turns count as recent. */
export const RECENT_TURNS = 5;

/** The chance that at least one of several things holds. */
export function anyOf(...chances: number[]): number {
  return 1 - chances.reduce((none, chance) => none * (1 - chance), 1);
}

/** How much talk still counts after the user has sent `age` more messages. */
export function recency(age: number): number {
  return 1 / (1 + RULES.olderTalk * Math.max(age - 1, 0));
}
