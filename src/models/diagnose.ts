import { getRetryable } from "@langchain/core/errors";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { parseRetryAfterMs } from "@langchain/core/utils/async_caller";
import { messageOf } from "../contracts/errors.js";
import { statusOf } from "./checked-fetch.js";
import { clientOf } from "./model-name.js";
import type { Variables } from "./settings.js";

export type ModelFailure = "model_failure" | "model_refusal" | "model_setup";

export interface Diagnosis {
  failure: ModelFailure;
  detail: string;
  /** The error's own words, less any key. */
  raw: string;
  /** The server answered with an error status, so no tokens were spent. */
  wasRejected: boolean;
  /** The fault lies with the key, the account, the address or the model's name: no other request would fare better. */
  isOutOfReach: boolean;
  /** The least wait before another try. Absent where another try would not help. */
  retryAfterMs?: number;
}

/** The fields in which providers' clients say what happened. */
interface ClientError {
  name?: string;
  status?: number;
  statusCode?: number;
  status_code?: number;
  code?: string;
  param?: string;
  headers?: Headers;
  cause?: ClientError;
  /** What an error event in a stream held. */
  error?: { error?: object };
  /** AWS's client keeps the status and the headers in these two. */
  $metadata?: { httpStatusCode?: number };
  $response?: { headers?: Record<string, string> };
  /** Google's client has these three. The last two say why a reply has no content. */
  errorDetails?: { retryDelay?: string }[];
  blockReason?: string;
  finishReason?: string;
}

/** The reasons for which providers end a reply that they will not give. */
export const REFUSALS =
  /^(content_filter(ed)?|refusal|safety|prohibited_content|blocklist|spii|guardrail_intervened)$/i;

const LONGEST_WAIT_MS = 60_000;

const METHOD_ADVICE =
  "Set BATON_OUTPUT_METHOD (`outputMethod` in code) to another of functionCalling, jsonSchema, jsonMode and prompt.";

export const REPLY_ADVICE = "If that recurs, try another BATON_OUTPUT_METHOD or BATON_MODEL.";

export const STREAM_ADVICE = "Set BATON_MODEL_STREAMING=off (`streaming: false` in code).";

/** What to change when a server's complaint matches, the most particular first. */
const ADVICE: [RegExp, string][] = [
  [/\/v1\/responses/i, "Use the Responses API: set BATON_MODEL=openai:NAME, or BATON_OPENAI_API=responses."],
  [/enable-auto-tool-choice/, "Start vLLM with those two flags, or set BATON_OUTPUT_METHOD=jsonMode."],
  [
    /reasoning.(effort|value)|not support thinking/i,
    "Unset BATON_REASONING_EFFORT, set it to a value that the model takes, or change BATON_MODEL.",
  ],
  [
    // A complaint about a schema may quote a key such as "image".
    /^(?!.*schema).*\b(image|image_url|pdf|multimodal)\b/is,
    "The model may not take an attachment. If it takes only text, give the role `readsAttachments: false`.",
  ],
  [
    /context.(length|window|size)|too (long|large)/i,
    "Lower the packet budget, give a local server a longer context, or set BATON_MODEL to a larger one.",
  ],
  [/not support tools/i, "Set BATON_OUTPUT_METHOD=jsonMode, or BATON_MODEL to a model with tools."],
  [/failed to parse input/i, REPLY_ADVICE],
  [/prompt_cache|cache_control/i, "Set BATON_PROMPT_CACHE=off."],
  [/\bstream(ing|_options)?\b/i, STREAM_ADVICE],
  [/tool|function|response.format|schema|json.(object|mode)|grammar|strict/i, METHOD_ADVICE],
];

const UNKNOWN_MODEL =
  /model_not_found|invalid model name|model \S+ (not found|does not exist)|not_found_error|models\/\S+ is not found|model identifier is invalid|DeploymentNotFound/i;

/** Says whose fault a failed call was, whether to try again, and which setting to change. */
export function diagnose(thrown: unknown, chat?: BaseChatModel): Diagnosis {
  const { apiKey, metadata }: { apiKey?: unknown; metadata?: Partial<Variables> } = chat
    ? clientOf(chat)
    : {};
  const { keyVariable: key = "OPENAI_API_KEY", addressVariable: address = "OPENAI_BASE_URL" } =
    metadata ?? {};
  const error: ClientError = Object(thrown);
  const status = statusIn(error);
  const raw = redact(withCauses(thrown), apiKey);
  // llama.cpp quotes a reply that it cannot parse, and the model's words are no clue to the fault.
  // Nor is the address that Google's client quotes, which may hold the word "stream".
  const complaint = raw.replace(/(?<=Failed to parse input).*/s, "").replace(/https?:\/\/\S+/g, "");
  const clues = `${error.code ?? ""} ${error.param ?? ""} ${complaint}`;
  const advice = ADVICE.find(([pattern]) => pattern.test(clues))?.[1];
  const verdict = (failure: ModelFailure, what: string, next?: string, retryAfterMs?: number): Diagnosis => ({
    failure,
    detail: [`${what} (${raw.replace(/\s+/g, " ").slice(0, 300).toWellFormed()}).`, next]
      .filter(Boolean)
      .join(" "),
    raw,
    wasRejected: status !== undefined,
    isOutOfReach: false,
    retryAfterMs,
  });
  const outOfReach: typeof verdict = (...words) => ({ ...verdict(...words), isOutOfReach: true });

  if (error.blockReason || REFUSALS.test(error.finishReason ?? "")) {
    return verdict("model_refusal", "A content filter stopped the call");
  }
  if (error.finishReason) return verdict("model_failure", "No usable reply came", REPLY_ADVICE, 0);
  if (/CredentialsProviderError/.test(error.name ?? "")) {
    return outOfReach("model_setup", "There are no credentials", `Check ${key}.`);
  }
  if (status === undefined && getRetryable(thrown) === false)
    return verdict("model_failure", "The model failed");
  if (/content.(filter|policy|management)|invalid_prompt/i.test(clues)) {
    return verdict("model_refusal", "A content filter stopped the call");
  }
  if (status === 402 || /insufficient.quota|credit balance/i.test(clues)) {
    return outOfReach("model_setup", "The account's quota is used up", `Add credit, or change ${key}.`);
  }
  if (status === undefined) {
    if (/timed? ?out/i.test(clues)) {
      return outOfReach(
        "model_failure",
        "The model took too long",
        "Raise BATON_MODEL_TIMEOUT_MS if it is slow.",
        0,
      );
    }
    return outOfReach("model_failure", "No usable reply came", `Check the server, and ${address}.`, 0);
  }
  // A server that checks its model's output, and does not constrain it, reports a bad one by one of the two codes.
  if (
    status >= 500 ||
    [408, 409, 429].includes(status) ||
    /tool_use_failed|json_validate_failed/.test(clues)
  ) {
    const wait = waitIn(error);
    const what = status === 429 ? "The server is limiting calls" : "The server failed";
    if (wait <= LONGEST_WAIT_MS)
      return verdict("model_failure", what, status === 429 ? undefined : advice, wait);
    return verdict("model_failure", what, `It asks for a wait of ${Math.ceil(wait / 1000)} s.`);
  }
  // Google refuses a key with a 400.
  if (status === 401 || (status !== 403 && !advice && /api.key/i.test(clues))) {
    return outOfReach("model_setup", "The server refused the key", `Check ${key}.`);
  }
  if (status === 403) {
    return outOfReach("model_setup", "The server refused access", `Check that ${key} may use BATON_MODEL.`);
  }
  // An unknown model is looked for before any advice is given, since a model's name can hold a word such as "tool".
  if (UNKNOWN_MODEL.test(clues)) {
    return outOfReach("model_setup", "The server has no such model", `Check BATON_MODEL and ${address}.`);
  }
  if (status === 404 && !advice) {
    return outOfReach(
      "model_setup",
      "The server has nothing at that address",
      `Check ${address}${address === "OPENAI_BASE_URL" ? ", which for most servers ends in /v1," : ""} and BATON_MODEL.`,
    );
  }
  return verdict(
    "model_setup",
    "The server refused the request",
    advice ?? `Check BATON_MODEL and ${address}.`,
  );
}

function statusIn(error: ClientError): number | undefined {
  const { status, statusCode, status_code, $metadata, cause, error: event } = error;
  const given = status ?? statusCode ?? status_code ?? $metadata?.httpStatusCode ?? cause?.status;
  return given ?? (event && statusOf(event.error ?? event));
}

/** The wait that a server asks for. OpenAI and Azure give it in milliseconds too, and Google in the body. */
function waitIn({ headers, $response, errorDetails }: ClientError): number {
  const header = (name: string) => headers?.get?.(name) ?? $response?.headers?.[name];
  const delay = errorDetails?.find?.((detail) => detail.retryDelay)?.retryDelay;
  const waits = [
    Number.parseFloat(header("retry-after-ms") ?? ""),
    parseRetryAfterMs(header("retry-after")),
    Number.parseFloat(delay ?? "") * 1000,
  ];
  return waits.find((wait) => wait !== undefined && wait >= 0) ?? 0;
}

/** "Connection error" says little without the `ECONNREFUSED` beneath it. LangChain's help link says nothing. */
function withCauses(error: unknown): string {
  const chain = [error];
  while (chain.length < 4 && Object(chain.at(-1)).cause) chain.push(Object(chain.at(-1)).cause);
  const messages = chain.map((each) =>
    messageOf(each)
      .replace(/Troubleshooting URL:.*/s, "")
      .trimEnd(),
  );
  return [...new Set(messages.filter(Boolean))].join(": ");
}

/** Servers quote a refused key, whole or in part, and a failure is kept in the ledger for good. */
function redact(text: string, apiKey: unknown): string {
  // A local server's placeholder, such as "x", is no secret, and would be found inside every other word.
  const isSecret = typeof apiKey === "string" && apiKey.length >= 4;
  return (isSecret ? text.replaceAll(apiKey, "[key]") : text).replace(/\bsk-[\w*-]{4,}/g, "[key]");
}
