/**
 * Every judgement of the ranker, by name. A weight of 0 switches its rule off. `test/packets/rules.test.ts` has a
 * case for each rule, and checks that the case fails without it.
 */
export const RULES = {
  // These go in first, in this order. Each weight is the share of the budget that the rule may take.
  /** The user's newest message is what the receiver has to answer. */
  newestMessage: 0.25,
  /** A goal is one sentence of somebody else's, so the receiver also gets the words in which the user asked for it. */
  goalInUsersWords: 0.1,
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
  /** The words of facts and of related records belong to the topic, which finds the sentence in which one was chosen. */
  knownWords: 0.75,

  // A sentence's score.
  /** The user's newest message cannot be understood without what it answers. */
  latestExchange: 0.65,
  /** What was said on the topic. */
  onTopic: 0.22,
  /** What the user asked for or chose needs only half as much of the topic, since losing it costs more. */
  userChoice: 0.2,
  /** Talk counts for less with each turn that has passed. */
  olderTalk: 0.25,
  /** A sentence that is said again word for word loses this much, so that a chat that circles fills no budget. */
  saidAgain: 1,

  // The chance that a tool's result matters. It starts from how well the talk describes one of its records.
  /** An assistant lists many records and the user picks one, so a mention in such a list loses this much. */
  listedOnly: 0.6,
  /** Small numbers alone point to no record, since any quantity can equal one by chance. */
  bareNumbers: 1,
  /** A tool that is off the topic is not brought in by an aside, one shared word or an old mention of its argument. */
  sideLookUp: 1,
  /** The result was fetched for the user's newest message, or is a lone record that this message answers. */
  justFetched: 0.8,
  /** But it loses this much of that if another role fetched it for a task of its own. */
  otherRolesWork: 1,
  /** The result is nothing but an id, such as the customer's, which later calls are likely to need. */
  foundId: 0.4,
  /** It was looked up by a value of a record that matters, as a customer's profile is by an order's customer. */
  lookedUpByRecord: 0.5,
  /** A search loses this much when it is made again with some of its arguments changed. */
  refinedSearch: 0.5,
  /** Each further result of one tool counts for less, since a few whole results serve better than bits of many. */
  manyResults: 0.25,
  /** But a yes is to all that a proposal names, so those results are spared if the budget has this many tokens for each. */
  allProposed: 100,
  /** Results are worked through in order, so those before the one that was just taken up lose this much. */
  passedOver: 0.7,

  // A record's score. It starts from how well the talk describes the record.
  /** A short list in a result that matters is likely to be wanted whole. Each row of a longer one gets a part of this. */
  shortList: 0.85,
  /** A list loses this much of that once the talk describes one row of the list better than another. */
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

/** Shares of the budget go by this estimate. The packet itself is counted exactly. */
export const BYTES_PER_TOKEN = 3.5;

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
