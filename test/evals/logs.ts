import { onTestFinished } from "vitest";
import { findArm } from "../../src/evals/arms/arms.js";
import { type ReplayOptions, replayOf } from "../../src/evals/cases/replay.js";
import { PaidResponder } from "../../src/evals/run/paid.js";
import { parseConversations } from "../../src/formats/conversation.js";
import { modelsFromEnv } from "../../src/models/openai.js";
import { emptyDir } from "../fixtures/databases.js";
import { type Respond, startOpenAiServer } from "../fixtures/openai-server.js";

export const call = (name: string, args: object, id = "c1") => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
});

const definition = (name: string, key: string) => ({
  type: "function",
  function: {
    name,
    parameters: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
  },
});

const SMALL_TALK = Array.from({ length: 6 }, (_, index) => [
  { role: "user", content: `By the way, the weather here has been grey for ${index + 2} days on end.` },
  { role: "assistant", content: "That sounds dreary. A good book is the best cure for a grey afternoon." },
]).flat();

/** A library's chat. The loan to renew stands only in a tool result, well before the call that needs it. */
export function loanLog(number: number) {
  return {
    id: `log-${number}`,
    messages: [
      { role: "system", content: "You work at a library's desk." },
      { role: "user", content: `I have card C-${100 + number}, and want to renew the loan of my atlas.` },
      call("find_loans", { card: `C-${100 + number}` }),
      {
        role: "tool",
        tool_call_id: "c1",
        content: JSON.stringify({ loan_id: `LN-${7000 + number}`, title: "Atlas" }),
      },
      ...SMALL_TALK,
      { role: "user", content: "Yes, please renew the atlas." },
      call("renew_loan", { loan_id: `LN-${7000 + number}` }, "c2"),
    ],
    tools: [definition("find_loans", "card"), definition("renew_loan", "loan_id")],
  };
}

export const loanLogs = (count: number) => Array.from({ length: count }, (_, index) => loanLog(index));

export const jsonLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export function replayOfLogs(records: object[], options?: ReplayOptions) {
  return replayOf(parseConversations(jsonLines(records), "logs.jsonl"), "logs.jsonl", options);
}

export const armsNamed = (...names: string[]) => names.map((name) => findArm(name));

export const renewal = (loan_id: string) => ({
  summary: "Renewing.",
  effects: [{ name: "renew_loan", args: { loan_id }, reason: "They asked." }],
});

/** A model that renews the loan that it can see, and otherwise asks. */
export const librarian: Respond = ({ prompt }) => {
  const [loan] = /LN-\d+/.exec(prompt.user) ?? [];
  if (prompt.output === "brief") return { output: { brief: `Renew ${loan}.` } };
  return loan ? { calls: [{ name: "renew_loan", args: { loan_id: loan } }] } : { text: "Which one?" };
};

export async function serve(respond: Respond) {
  const server = await startOpenAiServer(respond);
  onTestFinished(server.close);
  return server;
}

/** The real client on a loopback server, behind a cache that is empty unless `spending` names another. */
export async function paid({ url }: { url: string }, spending = {}) {
  const chat = modelsFromEnv({ OPENAI_BASE_URL: url })?.default;
  if (!chat) throw new Error("A base URL should give a model.");
  return new PaidResponder(
    { default: chat, backoffMs: 1 },
    { cacheDir: await emptyDir(), maxTokens: 1e9, ...spending },
  );
}
