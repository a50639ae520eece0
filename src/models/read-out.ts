import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk, type BaseMessage } from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import type { RunnableConfig } from "@langchain/core/runnables";

/** A text as a stream carries it: word by word, and Chinese character by character. They join to the text. */
export function tokensOf(text: string): string[] {
  return text.match(/\p{Script=Han}|[^\s\p{Script=Han}]+\s*|\s+/gu) ?? [];
}

/**
 * Streams a finished reply to whoever is listening. LangGraph streams tokens only from a chat model, and a
 * role's own model must not stream, since its words have not passed review.
 */
export async function readOut(text: string, id: string, config: RunnableConfig): Promise<void> {
  await new Reader({}).invoke([new AIMessage({ content: text, id })], { ...config, runName: "read out" });
}

/** A chat model that says what it is given. */
class Reader extends BaseChatModel {
  _llmType(): string {
    return "read-out";
  }

  async _generate(messages: BaseMessage[]): Promise<ChatResult> {
    return { generations: messages.map((message) => ({ text: message.text, message })) };
  }

  override async *_streamResponseChunks(
    [message]: BaseMessage[],
    _: unknown,
    run?: CallbackManagerForLLMRun,
  ) {
    for (const text of tokensOf(message?.text ?? "")) {
      const chunk = new ChatGenerationChunk({
        text,
        message: new AIMessageChunk({ content: text, id: message?.id }),
      });
      yield chunk;
      await run?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
    }
  }
}
