import type { BaseChatModel } from "@langchain/core/language_models/chat_models";

/** The name under which a model's usage is recorded: "stand-in" for the stand-in. */
export function modelName(chat: BaseChatModel): string {
  return "model" in chat && typeof chat.model === "string" ? chat.model : chat._llmType();
}

/** The client that makes a model's calls: the model itself, unless it only `relaysTo` another. */
export function clientOf(chat: BaseChatModel): BaseChatModel {
  return "relaysTo" in chat ? clientOf(chat.relaysTo as BaseChatModel) : chat;
}

/** GPT-5.6 and later. Azure spells GPT-3.5 as `gpt-35`. */
export function isFromGpt56(model: string): boolean {
  const [, major = 0, minor = 0] = /gpt-(\d)(?!\d)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}
