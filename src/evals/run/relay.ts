import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models";
import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { ensureConfig } from "@langchain/core/runnables";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { modelName } from "../../models/model-name.js";
import type { ModelRequest } from "../../models/request.js";
import { send } from "../../models/send.js";

export interface ModelCall {
  chat: BaseChatModel;
  /** Who asks: `intake`, `controller`, `review`, a role, or in a simulation `agent` or `user`. */
  node: string;
  request: ModelRequest;
}

/** Stands between the graph and a model: it counts, caches, fails or answers a call, or passes it to `next`. */
export type Layer = (call: ModelCall, next: () => Promise<AIMessage>) => Promise<AIMessage>;

/** A chat model that sends each call through layers, the first outermost, and then to the real one. */
export class Relay extends BaseChatModel {
  readonly model: string;
  readonly #chat: BaseChatModel;
  readonly #layers: readonly Layer[];
  readonly #node: string | undefined;

  /** `node` names whoever asks from outside Baton's graph. */
  constructor(chat: BaseChatModel, layers: readonly Layer[], node?: string) {
    super({});
    this.#node = node;
    this.model = modelName(chat);
    this.#chat = chat;
    this.#layers = layers;
  }

  /** The real model, whose provider decides what a request may hold and what an error means. */
  get relaysTo(): BaseChatModel {
    return this.#chat;
  }

  _llmType(): string {
    return "relay";
  }

  override bindTools(tools: BindToolsInput[], options?: object) {
    return this.withConfig({ ...options, tools: tools.map((tool) => convertToOpenAITool(tool)) } as object);
  }

  async _generate(messages: BaseMessage[], options: this["ParsedCallOptions"]): Promise<ChatResult> {
    // A caller that gives no hints is a plain agent, whose every request begins with its last.
    const {
      tools,
      tool_choice,
      response_format,
      cacheHints = { grows: true },
    } = options as Omit<ModelRequest, "messages">;
    const request = { messages, tools, tool_choice, response_format, cacheHints };
    // The namespace starts with Baton's own node, even in a call from a graph nested inside it.
    const [running = ""] = String(ensureConfig().metadata?.langgraph_checkpoint_ns).split(":");
    // The controller and review also run intake's model, when they catch up on facts.
    const node = this.#node ?? (tools?.at(-1)?.function.name === "findings" ? "intake" : running);
    const call = { chat: this.#chat, node, request };

    const from = (index: number): Promise<AIMessage> =>
      this.#layers[index]?.(call, () => from(index + 1)) ??
      send(this.#chat, request, { signal: options.signal });
    const message = await from(0);
    // A graph replaces a message by a later one with the same id, and some servers give every reply the same.
    message.id = undefined;
    return { generations: [{ text: message.text, message }] };
  }
}
