import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { z } from "zod";
import { defineWorkflow } from "../../contracts/define-workflow.js";
import { InputError } from "../../contracts/errors.js";
import type { JsonObject } from "../../contracts/json.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { toLangChain } from "../../contracts/parse-message.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { ModelRequest } from "../../models/request.js";
import { Runtime } from "../../runtime/runtime.js";
import { memoryStorage } from "../../runtime/storage/memory-storage.js";
import { effectName } from "../cases/replay-workflow.js";
import { sameArguments } from "../score/same-call.js";
import { type Exchange, NO_REPLY } from "./as-recorded.js";
import { type Answer, type Call, endsInReply, type Recording, type Turn } from "./recording.js";
import type { RecordedSession } from "./sessions.js";

export interface RoleSettings {
  budget: number;
  tailBudget: number;
  /** The tools that change something. They are played as effects, and all others as reads. */
  writes: readonly string[];
}

/** Baton did something that the recording has no answer to. */
export interface Departure {
  recording: Recording;
  reason: string;
}

/** Plays a session through the real graph, and gives the model calls that Baton made. */
export async function onBaton(
  session: RecordedSession,
  settings: RoleSettings,
): Promise<Exchange[] | Departure> {
  const model = new Playback();
  const problems: string[] = [];
  const onEvent = (event: LedgerEvent) => {
    if (event.type === "review.failed") problems.push(...event.payload.problems);
  };
  let [recording] = session.recordings;
  try {
    const workflow = workflowOf(session, settings, model);
    const models = { default: model, streaming: false, attempts: 1 };
    const runtime = new Runtime({ workflows: [workflow], storage: memoryStorage(), models });
    const opening = session.opening.map(toLangChain);
    let sessionId: string | undefined;
    for (recording of session.recordings) {
      for (const turn of recording.turns) {
        model.cue(turn);
        const run = await (sessionId
          ? runtime.send(sessionId, turn.user, { onEvent })
          : runtime.start(
              workflow.name,
              { messages: [...opening, new HumanMessage(turn.user)] },
              { onEvent },
            ));
        sessionId = run.sessionId;
        if (problems.length > 0)
          return { recording, reason: `Baton's review would have refused a call: ${problems.join("; ")}` };
        const [question] = run.pending;
        if (question) return { recording, reason: `Baton would have asked staff: ${question.question}` };
        if (!model.usedEveryAnswer)
          return { recording, reason: "Baton's model calls did not match the recorded ones" };
      }
    }
    return model.exchanges;
  } catch (error) {
    if (error instanceof InputError) return { recording, reason: `Baton refused it: ${error.message}` };
    throw error;
  }
}

/** The recorded agent as one role. Its tools are shown with their recorded schemas, and give their recorded results. */
function workflowOf(session: RecordedSession, settings: RoleSettings, model: Playback): Workflow {
  const { budget, tailBudget, writes } = settings;
  const tools = session.tools.map(({ name, description, parameters }) => ({
    isWrite: writes.includes(name),
    name: effectName(name),
    description,
    // A recorded call that broke its schema has a recorded result too, so nothing is checked.
    schema: z.any().meta({ type: "object", ...parameters, id: undefined }),
    run: async (args: JsonObject) => model.resultOf(name, args),
  }));
  const turns = session.recordings.flatMap((recording) => recording.turns);
  const longestTurn = Math.max(...turns.map(({ answers }) => answers.length));
  return defineWorkflow({
    name: "bill",
    roles: {
      agent: {
        purpose: "You serve the user.",
        instructions: session.instructions,
        tools: tools
          .filter(({ isWrite }) => !isWrite)
          .map(({ isWrite: _, run, ...tool }) => new DynamicStructuredTool({ ...tool, func: run })),
        // Whatever agreement a write had is already in the recording, so it runs unasked.
        proposes: tools
          .filter(({ isWrite }) => isWrite)
          .map(({ isWrite: _, ...effect }) => ({ ...effect, risk: "harmless" as const })),
        budget,
        tailBudget,
      },
    },
    // A second attempt would be given the next recorded answer, and so hide that the first had failed.
    limits: { attempts: 1, toolRounds: longestTurn + 1, hops: longestTurn + 2 },
  });
}

/** The bill counts the requests afterwards. A reply that reports some usage spares the graph from counting them too. */
const NOMINAL_USAGE = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const NO_ANSWER: Answer = { text: NO_REPLY, calls: [] };

/** A chat model that gives the recorded answers in order, whatever it is asked, and keeps the requests. */
class Playback extends BaseChatModel {
  readonly exchanges: Exchange[] = [];
  #answers: Answer[] = [];
  #given = 0;
  #unanswered: Call[] = [];

  constructor() {
    super({});
  }

  cue(turn: Turn): void {
    this.#answers = endsInReply(turn) ? turn.answers : [...turn.answers, NO_ANSWER];
    this.#given = 0;
  }

  /** Whether the turn took exactly as many calls as it has answers. */
  get usedEveryAnswer(): boolean {
    return this.#given === this.#answers.length;
  }

  resultOf(name: string, args: JsonObject): string {
    const named = this.#unanswered.filter((call) => call.name === name);
    const call = named.find((each) => sameArguments(each.args, args)) ?? named[0];
    this.#unanswered = this.#unanswered.filter((each) => each !== call);
    return call?.result ?? "";
  }

  _llmType(): string {
    return "playback";
  }

  override bindTools(tools: BindToolsInput[]) {
    return this.withConfig({ tools } as object);
  }

  async _generate(messages: BaseMessage[], options: this["ParsedCallOptions"]): Promise<ChatResult> {
    const { tools, cacheHints } = options as Omit<ModelRequest, "messages">;
    const answer = this.#answers[this.#given++] ?? NO_ANSWER;
    if (answer !== NO_ANSWER) this.exchanges.push({ request: { messages, tools, cacheHints }, answer });
    this.#unanswered = answer.calls;
    const tool_calls = answer.calls.map(({ name, args }, index) => ({
      id: `call_${this.exchanges.length}_${index}`,
      name: effectName(name),
      args,
    }));
    const message = new AIMessage({ content: answer.text, tool_calls, usage_metadata: NOMINAL_USAGE });
    return { generations: [{ text: answer.text, message }] };
  }
}
