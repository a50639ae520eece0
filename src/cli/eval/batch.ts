import { readdir } from "node:fs/promises";
import { format, join, parse } from "node:path";
import { InputError } from "../../contracts/errors.js";
import { counted } from "../../evals/report/format.js";
import { answersIn } from "../../evals/run/batch-answers.js";
import { batchFiles, batchRequests } from "../../evals/run/batch-requests.js";
import { BatchResponder } from "../../evals/run/batch-responder.js";
import type { TrialResult } from "../../evals/run/run-trials.js";
import { loadModel, loadModels, type ModelsConfig, splitName } from "../../models/load-models.js";
import { modelName } from "../../models/model-name.js";
import { readConfig } from "../config.js";
import { readText, save } from "../files.js";
import { printJson } from "../terminal.js";
import type { EvalFlags } from "./flags.js";

/** Answers from a file, from every `.jsonl` file in a folder, or with neither from nothing yet. */
export async function batchResponderFor(path: string | undefined, flags: EvalFlags): Promise<BatchResponder> {
  const names = path === undefined ? [] : await filesAt(path);
  const files = await Promise.all(names.map(async (name) => ({ name, text: await readText(name) })));
  const config = (await readConfig("."))?.models ?? {};
  const chosen = { ...config, default: process.env.BATON_MODEL?.trim() || config.default };
  const named = Object.fromEntries(MODEL_KEYS.map((key) => [key, nameInBatch(chosen[key])]));
  const env = batchEnv();
  const models = await loadModels({ ...config, ...named }, env);
  const user = nameInBatch(flags.userModel);
  return new BatchResponder(answersIn(files), models, user ? await loadModel(user, env) : undefined);
}

/** The clients only word the requests. Nothing is sent, so they need no real key. */
const batchEnv = () => ({
  ...process.env,
  BATON_MODEL: "",
  BATON_OPENAI_API: "chat",
  OPENAI_API_KEY: "unused",
});

const MODEL_KEYS = ["default", "intake", "controller", "review"] as const;

/** A batch is written for Chat Completions, whichever client would call the model. */
function nameInBatch(choice: ModelsConfig["intake"]) {
  if (!choice) return choice;
  const { provider = "openai", model } =
    typeof choice === "string"
      ? splitName(choice)
      : { provider: choice._llmType(), model: modelName(choice) };
  if (/openai|azure/.test(provider)) return model;
  throw new InputError(
    `A batch is in OpenAI's format, and ${model} is a model of ${provider}. Name one of OpenAI's or Azure's, or run without a batch.`,
  );
}

function filesAt(path: string): Promise<string[]> {
  return readdir(path).then(
    (names) =>
      names
        .filter((name) => name.toLowerCase().endsWith(".jsonl"))
        .sort()
        .map((name) => join(path, name)),
    () => [path],
  );
}

/** Answers that no trial asked for were written for other cases, flags or code. */
export function checkAnswersFit({ unused, answers }: BatchResponder, path: string | undefined): void {
  if (unused.size === 0) return;
  const advice = "Score with the cases, flags and code that the requests were written with.";
  if (unused.size === answers.size) throw new InputError(`No line of ${path} answers these cases. ${advice}`);
  console.error(`${unused.size} lines of ${path} answer none of these cases. ${advice}`);
}

/** The unanswered calls, with a role's own client replaced by one that words requests for a batch. */
async function inBatchFormat({ unanswered, models, userModel }: BatchResponder) {
  const ready: unknown[] = [...Object.values(models), userModel];
  const calls = new Map(unanswered);
  for (const [id, call] of calls) {
    const name = !ready.includes(call.chat) && nameInBatch(call.chat);
    if (name) calls.set(id, { ...call, chat: await loadModel(name, batchEnv()) });
  }
  return calls;
}

/** Writes the next request of every unfinished trial to `file`, and what that cannot hold to files beside it. */
export async function writeBatch(
  responder: BatchResponder,
  trials: readonly TrialResult[],
  file: string,
  { json }: EvalFlags,
): Promise<void> {
  const { unanswered } = responder;
  const failed = trials.filter(({ error }) => error);
  const broken = failed.find((trial) => !responder.isWaiting(trial));
  if (broken) throw new InputError(`Case ${broken.caseId} gives no request: ${broken.error}`);

  const { dir, name, ext } = parse(file);
  const texts = batchFiles(batchRequests(await inBatchFormat(responder)));
  const files = texts.map((_, index) =>
    index === 0 ? file : format({ dir, name: `${name}-${index + 1}`, ext }),
  );
  await Promise.all(files.map((each, index) => save(each, texts[index] ?? "")));

  const cases = new Set(trials.map(({ caseId }) => caseId)).size;
  const finished = trials.length - failed.length;
  if (json) printJson({ cases, requests: unanswered.size, file, files, finished });
  else if (unanswered.size === 0)
    console.log("Every trial is finished. For the report, run this again without --batch.");
  else
    console.log(
      `Wrote ${counted(unanswered.size, "request")} to ${files.join(", ")}. ${finished} of ${trials.length} trials are finished. Give their answers to the same command with --answers, and keep --batch until no request is left.`,
    );
}
