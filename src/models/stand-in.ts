import { stampRetryable } from "@langchain/core/errors";
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import type { StandInAnswer, StandInPrompt, StandInRules } from "../contracts/stand-in.js";
import { isCorrection } from "./correction.js";
import type { Format } from "./request.js";
import { callsAsText, fromText } from "./text-protocol.js";

type StandInOptions = BaseChatModelCallOptions & Omit<Format, "tool_choice">;

/**
 * A chat model made of rules, which see the prompt and nothing else. It reports no usage, so `ask` counts its
 * tokens locally and marks them as estimated.
 */
export class StandInModel extends BaseChatModel<StandInOptions> {
  readonly #rules: StandInRules;

  constructor(rules: StandInRules) {
    super({});
    this.#rules = rules;
  }

  _llmType(): string {
    return "stand-in";
  }

  override bindTools(tools: BindToolsInput[], options?: Partial<StandInOptions>) {
    return this.withConfig({ ...options, tools: tools as Format["tools"] });
  }

  async _generate(
    sent: BaseMessage[],
    { tools, response_format }: this["ParsedCallOptions"],
  ): Promise<ChatResult> {
    const schemaName = response_format?.type === "json_schema" ? response_format.json_schema.name : undefined;
    const named = schemaName ?? tools?.at(-1)?.function.name;
    const { output, messages } = named ? { output: named, messages: sent } : fromText(sent);

    const answer = this.#answer(promptOf(output, messages));
    if (!("calls" in answer || "output" in answer)) {
      return { generations: [{ text: answer.text, message: new AIMessage(answer.text) }] };
    }
    const calls = "calls" in answer ? answer.calls : [{ name: output, args: answer.output }];
    const text = "calls" in answer ? callsAsText(calls) : JSON.stringify(answer.output);
    // Through JSON and back, as any model's arguments come.
    const tool_calls = calls.map(({ name, args }) => ({ name, args: JSON.parse(JSON.stringify(args)) }));
    const asCalls = tools && ("calls" in answer || !schemaName);
    const message = new AIMessage(asCalls ? { content: "", tool_calls } : text);
    return { generations: [{ text: message.text, message }] };
  }

  #answer(prompt: StandInPrompt): StandInAnswer {
    try {
      return this.#rules(prompt);
    } catch (cause) {
      // Rules that threw once will throw again.
      throw stampRetryable(new Error(`the stand-in's rules threw on "${prompt.output}"`, { cause }), false);
    }
  }
}

function promptOf(output: string, messages: BaseMessage[]): StandInPrompt {
  const end = messages.findLastIndex((message) => message.type === "human" && !isCorrection(message)) + 1;
  const [prompt, since] = [messages.slice(0, end), messages.slice(end)];
  const join = (some: BaseMessage[]) => some.flatMap(({ text }) => text || []).join("\n\n");
  const calls = since.flatMap((message, index) =>
    ((AIMessage.isInstance(message) && message.tool_calls) || []).flatMap(({ id, name, args }) => {
      const result = since
        .slice(index)
        .find((each) => ToolMessage.isInstance(each) && each.tool_call_id === id);
      if (!ToolMessage.isInstance(result) || isCorrection(result)) return [];
      return [{ name, args, result: typeof result.artifact === "string" ? result.artifact : result.text }];
    }),
  );
  return {
    output,
    system: join(messages.filter(({ type }) => type === "system")),
    user: join(prompt.filter(({ type }) => type !== "system")),
    calls,
  };
}
