import type { BaseChatModel } from "@langchain/core/language_models/chat_models";

/** The name under which a model's usage is recorded: "stand-in" for the stand-in. */
export function modelName(chat: BaseChatModel): string {
  return "model" in chat && typeof chat.model === "string" ? chat.model : chat._llmType();
}
