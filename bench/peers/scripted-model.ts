import { randomUUID } from "node:crypto";
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { idOf, type Workload } from "./workload.js";

export interface Prompt {
  caller: "intake" | "controller" | "specialist";
  tools: object[];
  messages: BaseMessage[];
}

/** Words, or a tool call. A script is given the messages and nothing else, so it knows only what it was sent. */
export type Script = (messages: BaseMessage[]) => string | { name: string; args: object };

type Options = BaseChatModelCallOptions & { tools?: object[] };

/** Answers at once, and keeps each prompt in `prompts`, to be counted when the clock has stopped. */
export class ScriptedModel extends BaseChatModel<Options> {
  readonly #answer: (messages: BaseMessage[], tools: object[]) => ReturnType<Script>;

  constructor(caller: Prompt["caller"], prompts: Prompt[] | null, script: Script) {
    super({});
    this.#answer = (messages, tools) => {
      prompts?.push({ caller, tools, messages: [...messages] });
      return script(messages);
    };
  }

  _llmType(): string {
    return "scripted";
  }

  override bindTools(tools: BindToolsInput[], options?: Partial<Options>) {
    return this.withConfig({ ...options, tools: tools.map((each) => convertToOpenAITool(each)) });
  }

  async _generate(messages: BaseMessage[], { tools = [] }: this["ParsedCallOptions"]): Promise<ChatResult> {
    const answer = this.#answer(messages, tools);
    const message = new AIMessage({
      ...(typeof answer === "string"
        ? { content: answer }
        : { content: "", tool_calls: [{ type: "tool_call", id: randomUUID(), ...answer }] }),
      // A provider reports usage, which spares its caller the counting. No figure is taken from these.
      usage_metadata: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
    });
    return { generations: [{ text: message.text, message }] };
  }
}

/** The last match of `pattern` in a prompt. */
export function lastSaid(messages: BaseMessage[], pattern: RegExp): string | undefined {
  const message = messages.findLast(({ text }) => text.search(pattern) >= 0);
  return message?.text.match(pattern)?.at(-1);
}

/** The batch after the last that the prompt reports as checked, if there is one. */
export function nextBatch({ batches }: Workload, messages: BaseMessage[]) {
  return batches[lastChecked(messages)];
}

function lastChecked(messages: BaseMessage[]): number {
  return Number(lastSaid(messages, /(?<=Batch )\d+(?= of \d+ is checked)/g) ?? 0);
}

/** Looks up the batch that it is asked to check, or with no task the next one, and then answers. */
export function specialistScript(
  workload: Workload,
  answerWith: (answer: string) => ReturnType<Script>,
): Script {
  const { batches, lookUp } = workload;
  return (messages) => {
    const last = messages.slice(-1);
    const lookedUp = batches.find((_, at) => last[0]?.type === "tool" && last[0].text.includes(idOf(at + 1)));
    if (lookedUp) return answerWith(lookedUp.answer);
    const batch = Number(lastSaid(last, /(?<=Check batch )\d+/g) ?? lastChecked(messages) + 1);
    return { name: lookUp.name, args: { batchId: idOf(batch) } };
  };
}
