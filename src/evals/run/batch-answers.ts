import { stampRetryable } from "@langchain/core/errors";
import { AIMessage } from "@langchain/core/messages";
import { z } from "zod";
import { InputError, parseInput } from "../../contracts/errors.js";
import { parseJson, textOf } from "../../contracts/json.js";
import { parseMessage, toLangChain } from "../../contracts/parse-message.js";
import { customId } from "./batch-requests.js";
import { offline, type Responder } from "./responder.js";

const Completion = z.object({
  model: z.string().optional(),
  choices: z.tuple(
    [z.object({ message: z.looseObject({}), finish_reason: z.string().nullish() })],
    z.unknown(),
  ),
  usage: z
    .object({
      prompt_tokens: z.int(),
      completion_tokens: z.int(),
      prompt_tokens_details: z
        .object({ cached_tokens: z.int().optional(), cache_write_tokens: z.int().nullish() })
        .nullish(),
    })
    .nullish(),
});

/** A line of the Batch API's output, or one whose `answer` is the return packet itself. */
const AnswerLine = z
  .object({
    custom_id: z.string(),
    response: z.object({ body: z.unknown() }).nullish(),
    error: z.unknown().optional(),
    answer: z.union([z.string(), z.looseObject({})]).optional(),
    model: z.string().optional(),
  })
  .refine(
    ({ response, error, answer }) => response ?? error ?? answer !== undefined,
    "expected `response` or `answer`",
  );
type AnswerLine = z.infer<typeof AnswerLine>;

/** Answers each trial from a file. `unused` names the lines that no trial has asked for. */
export function answersIn(text: string, file: string): Responder & { unused: ReadonlySet<string> } {
  const lines = new Map<string, AnswerLine>();
  for (const [index, each] of text.split("\n").entries()) {
    if (each.trim() === "") continue;
    const place = `${file}, line ${index + 1}`;
    const value = parseJson(each);
    if (value === undefined) throw new InputError(`${place} is not valid JSON.`);
    const line = parseInput(AnswerLine, value, place);
    if (lines.has(line.custom_id)) throw new InputError(`${place} answers ${line.custom_id} a second time.`);
    lines.set(line.custom_id, line);
  }
  const names = [...lines.values()].flatMap((line) => line.model ?? completionIn(line)?.model ?? []);
  const unused = new Set(lines.keys());

  return {
    model: [...new Set(names)].join(", ") || `unnamed, in ${file}`,
    models: { ...offline.models, attempts: 1 },
    oneAnswer: true,
    unused,
    layer: (trial) => async (call) => {
      const id = customId(trial, call);
      unused.delete(id);
      return replyIn(lines.get(id));
    },
  };
}

const completionIn = ({ response }: AnswerLine) => Completion.safeParse(response?.body).data;

function replyIn(line: AnswerLine | undefined): AIMessage {
  if (line?.answer !== undefined) return new AIMessage(textOf(line.answer));
  const completion = line && completionIn(line);
  if (!completion) {
    const why = line
      ? `the request failed: ${textOf(line.error ?? line.response?.body)}`
      : "the file has no answer";
    throw stampRetryable(new Error(why), false);
  }
  const [{ message, finish_reason }] = completion.choices;
  const { prompt_tokens = 0, completion_tokens = 0, prompt_tokens_details } = completion.usage ?? {};
  return Object.assign(
    toLangChain(parseMessage({ ...message, role: "assistant" }, "An answer")) as AIMessage,
    {
      additional_kwargs: { refusal: message.refusal },
      response_metadata: { finish_reason },
      usage_metadata: {
        input_tokens: prompt_tokens,
        output_tokens: completion_tokens,
        total_tokens: prompt_tokens + completion_tokens,
        input_token_details: {
          cache_read: prompt_tokens_details?.cached_tokens ?? 0,
          cache_creation: prompt_tokens_details?.cache_write_tokens ?? 0,
        },
      },
    },
  );
}
