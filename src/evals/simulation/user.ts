import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, HumanMessage, SystemMessage } from "@langchain/core/messages";
import type { SimulationCase } from "../../contracts/simulation.js";
import { plainText } from "../../models/plain-text.js";
import { list, paragraphs } from "../../nodes/prompt.js";

export const END = "[END]";

/** This greeting only prompts the user's first message. No arm has said it, and none is shown it. */
const GREETING = "Hello! How can I help?";

const RULES = [
  "Write only your next message, in your own words, as a person types in a chat.",
  "Give a detail when it is asked for or needed, and not all at once. Invent none: if it is not above, you do not know it.",
  "Read what you are asked to confirm, and agree only if it is what you want.",
  `When all that you want is done or cannot be, or you have been transferred, write ${END} and nothing else. To agree to something is not yet to have it done.`,
];

/** A user whom a model plays. Given the assistant's latest words, it returns theirs, and whether they then leave. */
export function simulatedUser(model: BaseChatModel, { goal, knows }: SimulationCase) {
  const system = paragraphs(
    "You play a person who is writing to a company's assistant.",
    `What you want:\n${goal}`,
    knows && `What you know:\n${knows}`,
    list("How to play:", RULES),
  );
  const messages: BaseMessage[] = [new SystemMessage(system)];
  return async (heard = GREETING) => {
    messages.push(new HumanMessage(heard));
    const said = plainText((await model.invoke([...messages])).text);
    messages.push(new AIMessage(said));
    const text = said.replaceAll(END, "").trim();
    return { text, leaves: said.includes(END) || text === "" };
  };
}
