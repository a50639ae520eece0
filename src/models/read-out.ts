import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, AIMessageChunk, type BaseMessage } from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import type { RunnableConfig } from "@langchain/core/runnables";

/** A text as a stream carries it: word by word, and Chinese character by character. They join to the text. */
export function tokensOf(text: string): string[] {
  return text.match(/\p{Script=Han}|[^\s\p{Script=Han}]+\s*|\s+/gu) ?? [];
}

/** What is left to say of `text`, given what has been `streamed`. Words beside a tool call may have come before it. */
export function unsaidPart(text: string, streamed: string): string {
  const paragraphs = streamed.split("\n\n");
  const said = paragraphs
    .map((_, from) => paragraphs.slice(from).join("\n\n"))
    .find((end) => text.startsWith(end));
  return said === undefined ? `\n\n${text}` : text.slice(said.length);
}

/** Whether LangGraph's `messages` stream, or anything else, is listening for tokens. */
export function isListening({ callbacks }: RunnableConfig): boolean {
  return (Array.isArray(callbacks) ? callbacks : (callbacks?.handlers ?? [])).some(
    (handler) => "lc_prefer_streaming" in handler && handler.lc_prefer_streaming,
  );
}

/** Streams words for the user to whoever is listening, under one message's id. LangGraph streams only a chat model. */
export async function readOut(pieces: Pieces, id: string, config: RunnableConfig): Promise<void> {
  if (isListening(config)) await new Reader(pieces, id).invoke([], { ...config, runName: "read out" });
}

type Pieces = Iterable<string> | AsyncIterable<string>;

/** A chat model that says what it is given. */
class Reader extends BaseChatModel {
  constructor(
    private readonly pieces: Pieces,
    private readonly messageId: string,
  ) {
    super({});
  }

  _llmType(): string {
    return "read-out";
  }

  async _generate(_: BaseMessage[], __: unknown, run?: CallbackManagerForLLMRun): Promise<ChatResult> {
    let whole = "";
    for await (const text of this.pieces) {
      const chunk = new ChatGenerationChunk({
        text,
        message: new AIMessageChunk({ content: text, id: this.messageId }),
      });
      await run?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
      whole += text;
    }
    return { generations: [{ text: whole, message: new AIMessage({ content: whole, id: this.messageId }) }] };
  }
}
