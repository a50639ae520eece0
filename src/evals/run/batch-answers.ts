import { AIMessage } from "@langchain/core/messages";
import { z } from "zod";
import { InputError, parseInput } from "../../contracts/errors.js";
import { parseJson, textOf } from "../../contracts/json.js";
import { parseJsonFile } from "../../contracts/parse-json-file.js";
import { parseMessage, toLangChain } from "../../contracts/parse-message.js";
import { TextCalls } from "../../models/text-protocol.js";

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
    .nullish()
    // An answer that has been paid for still counts if its usage cannot be read. Its tokens are then counted locally.
    .catch(undefined),
});

/** A line of the Batch API's output, or one with an `answer` of its own: calls, plain text or a return packet. */
export const AnswerLine = z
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
export type AnswerLine = z.infer<typeof AnswerLine>;

/** The lines of some files of answers, by their ids. A request that failed may be answered by a later line. */
export function answersIn(files: readonly { name: string; text: string }[]): Map<string, AnswerLine> {
  const lines = new Map<string, AnswerLine>();
  for (const { name, text } of files) {
    if (text.trim() === "") continue;
    for (const { value, place } of parseJsonFile(text, name)) {
      const line = parseInput(AnswerLine, value, place);
      const earlier = lines.get(line.custom_id);
      if (!earlier || !isAnswer(earlier)) lines.set(line.custom_id, line);
      else if (isAnswer(line)) throw new InputError(`${place} answers ${line.custom_id} a second time.`);
    }
  }
  return lines;
}

const completionIn = ({ response }: AnswerLine) => Completion.safeParse(response?.body).data;

const isAnswer = (line: AnswerLine) => line.answer !== undefined || completionIn(line) !== undefined;

export const modelOf = (line: AnswerLine) => line.model ?? completionIn(line)?.model;

export function whyUnanswered(line: AnswerLine | undefined): string {
  return line ? `the request failed: ${textOf(line.error ?? line.response?.body)}` : "the file has no answer";
}

/** A line as the model's message, unless its request failed. */
export function replyIn(line: AnswerLine): AIMessage | undefined {
  const model_name = modelOf(line) ?? "unnamed";
  if (line.answer !== undefined) {
    // Calls are given ids that are the same on every run, since later requests hold them.
    const tool_calls = TextCalls.safeParse(line.answer).data?.tool_calls.map(
      ({ name, arguments: args }, index) => ({
        id: `call_${line.custom_id.slice(-8)}_${index}`,
        name,
        args: Object(typeof args === "string" ? parseJson(args) : args),
      }),
    );
    return new AIMessage({
      content: tool_calls ? "" : textOf(line.answer),
      tool_calls,
      response_metadata: { model_name },
    });
  }
  const completion = completionIn(line);
  if (!completion) return undefined;
  const [{ message, finish_reason }] = completion.choices;
  const { prompt_tokens = 0, completion_tokens = 0, prompt_tokens_details } = completion.usage ?? {};
  return Object.assign(
    toLangChain(parseMessage({ ...message, role: "assistant" }, "An answer")) as AIMessage,
    {
      additional_kwargs: { refusal: message.refusal },
      response_metadata: { finish_reason, model_name },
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
