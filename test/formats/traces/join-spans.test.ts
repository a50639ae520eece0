import { RunCollectorCallbackHandler } from "@langchain/core/tracers/run_collector";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { expect, test } from "vitest";
import { toLangChain } from "../../../src/contracts/parse-message.js";
import { parseConversations } from "../../../src/formats/conversation.js";
import { ASK, genAi, openAi, responses, SYSTEM, TOOL, unnamed } from "../logs.js";

const json = JSON.stringify;
const read = (...lines) => parseConversations(lines.map((line) => json(line)).join("\n"), "export.jsonl");
const textsIn = (...lines) => read(...lines).map(({ messages }) => messages.map(({ text }) => text));
const [{ messages: history }] = read(openAi);
const time = (second) => `2026-01-05T10:00:0${second}.000000`;

/** The three calls to the model, over two traces, newest first. `at` is the index of the reply. */
const CALLS = [
  { at: 7, trace: "t2" },
  { at: 5, trace: "t1" },
  { at: 2, trace: "t1" },
];

const stored = history.map(toLangChain);
const langChainRuns = CALLS.map(({ at, trace }) => ({
  run_type: "llm",
  trace_id: trace,
  parent_run_id: trace,
  session_id: "the-project",
  start_time: time(at),
  inputs: { messages: [stored.slice(0, at)] },
  outputs: { generations: [[{ text: "", message: stored[at] }]] },
  extra: { invocation_params: { tools: openAi.tools } },
}));
const roots = ["t1", "t2"].map((id) => ({
  id,
  trace_id: id,
  run_type: "chain",
  inputs: { question: "?" },
  extra: { metadata: { thread_id: "s1" } },
}));

const generations = CALLS.map(({ at, trace }) => ({
  type: "GENERATION",
  traceId: trace,
  startTime: `${time(at)}Z`,
  input: { tools: openAi.tools, messages: openAi.messages.slice(0, at) },
  output: openAi.messages[at],
}));
const traces = ["t1", "t2"].map((id) => ({
  id,
  sessionId: "s1",
  observations: generations.filter(({ traceId }) => traceId === id),
}));
const asJsHandlerLogs = (message) =>
  message.role === "tool" ? { role: "find", content: message.content } : message;
const attributes = Object.entries(genAi).map(([key, value]) => ({
  key,
  value: { stringValue: json(value) },
}));

test.each([
  ["LangSmith's runs of LangChain, whose roots name the thread", [...roots, ...langChainRuns]],
  [
    "LangSmith's runs, nested",
    roots.map((root) => ({ ...root, child_runs: langChainRuns.filter((run) => run.trace_id === root.id) })),
  ],
  [
    "LangSmith's runs of a wrapped client, from its command line",
    generations.map(({ traceId, startTime, input, output }) => ({
      run_type: "llm",
      trace_id: traceId,
      start_time: startTime,
      inputs: input,
      outputs: { choices: [{ message: output }] },
      custom_metadata: { session_id: "s1" },
    })),
  ],
  [
    "a LangSmith root run of a graph",
    [
      {
        ...roots[0],
        inputs: { messages: stored.slice(6, 7), tools: openAi.tools },
        outputs: { messages: stored },
      },
    ],
  ],
  ["Langfuse's traces from its API", traces],
  ["Langfuse's downloaded traces", traces.map(({ observations, ...trace }) => ({ trace, observations }))],
  [
    "a page of Langfuse's observations",
    [{ data: generations.map((each) => ({ ...each, sessionId: "s1" })), meta: {} }],
  ],
  [
    "Langfuse's blob export, with JSON as text",
    generations.map(({ type, traceId, startTime, input, output }) => ({
      type,
      trace_id: traceId,
      session_id: "s1",
      start_time: startTime.replace("T", " ").replace("Z", ""),
      input: json(input),
      output: json(output),
    })),
  ],
  [
    "Langfuse's log of LangChain, with definitions among the messages",
    [
      generations.map((each) => ({
        ...each,
        sessionId: "s1",
        input: [...each.input.messages, { role: "tool", content: openAi.tools[0] }],
      })),
    ],
  ],
  [
    "OTLP JSON",
    [
      {
        resourceSpans: [
          {
            scopeSpans: [
              {
                spans: [
                  { traceId: "t1", attributes },
                  {
                    traceId: "t1",
                    attributes: [{ key: "gen_ai.conversation.id", value: { stringValue: "s1" } }],
                  },
                ],
              },
            ],
          },
        ],
      },
    ],
  ],
])("reads %s as one conversation", (_, lines) => {
  const conversations = read(...lines);

  expect(conversations).toMatchObject([{ id: "s1", group: "s1", tools: [TOOL] }]);
  expect(unnamed(conversations[0].messages)).toEqual(history);
});

test("reads a run as LangChain's own tracer makes it", async () => {
  const collector = new RunCollectorCallbackHandler();
  await new FakeListChatModel({ responses: ["Done."] }).invoke(stored, { callbacks: [collector] });

  expect(read(...collector.tracedRuns)[0].messages).toEqual([
    ...history,
    { role: "assistant", text: "Done." },
  ]);
});

test("a result that Langfuse logs under its tool's name is a result", () => {
  const [{ messages }] = read({ ...generations[0], input: openAi.messages.slice(0, 7).map(asJsHandlerLogs) });
  expect(messages[4]).toEqual({ role: "tool", text: "No such order", toolName: "find" });
});

test("with no thread, a trace that a later one repeats is left out", () => {
  expect(read(...langChainRuns)).toMatchObject([{ id: "t2", messages: history }]);
});

const said = (words) =>
  words.map((content) => ({ role: content.endsWith("?") ? "user" : "assistant", content }));
const run = (words, reply, system = SYSTEM, trace_id = "t") => ({
  run_type: "llm",
  trace_id,
  inputs: { system, messages: said(words) },
  outputs: reply && { role: "assistant", content: reply },
});

test.each([
  [
    "a retry replaces the call that it repeats",
    [run(["A?"], null), run(["A?"], "x"), run(["A?"], "a")],
    [[SYSTEM, "A?", "a"]],
  ],
  [
    "a window on the history is joined to it",
    [run(["A?", "a", "B?"], "b"), run(["B?", "b", "C?"], "c")],
    [[SYSTEM, "A?", "a", "B?", "b", "C?", "c"]],
  ],
  [
    "another agent's call is another conversation",
    [run(["A?"], "a"), run(["A?"], "Title", "Name it."), run(["A?", "a", "B?"], "b")],
    [
      [SYSTEM, "A?", "a", "B?", "b"],
      ["Name it.", "A?", "Title"],
    ],
  ],
  [
    "traces that only open alike stay apart",
    [run(["A?"], "a"), run(["A?"], "b", SYSTEM, "u")],
    [
      [SYSTEM, "A?", "a"],
      [SYSTEM, "A?", "b"],
    ],
  ],
  [
    "a session's traces with no observations are its turns",
    [
      {
        id: "s",
        traces: [
          ["B?", "b", 2],
          ["A?", "a", 1],
        ].map(([input, output, at]) => ({ id: output, sessionId: "s", timestamp: time(at), input, output })),
      },
    ],
    [["A?", "a", "B?", "b"]],
  ],
])("%s", (_, lines, texts) => {
  expect(textsIn(...lines)).toEqual(texts);
});

test("joins Responses calls that send only what is new", () => {
  const { input, output, instructions } = responses;
  const call = (inputs, id, output) => ({ run_type: "llm", trace_id: "t", inputs, outputs: { id, output } });
  const calls = [
    call({ instructions, input: ASK }, "r1", input.slice(1, 5)),
    call({ input: input.slice(5, 7) }, "r2", input.slice(7, 8)),
    call({ input: input.slice(8), previous_response_id: "r2" }, "r3", output),
  ];
  expect(read(...calls).map(({ messages }) => messages)).toEqual([history]);
});

test.each([
  ["runs with no inputs", [{ run_type: "llm", id: "1" }], "export.jsonl has no input"],
  ["no call to a model", [{ run_type: "tool", parent_run_id: "1" }], "has no call to a model"],
  [
    "an input that holds no messages",
    [run(["A?"], "a"), { run_type: "llm", inputs: { x: 1 } }],
    "line 2, input: messages",
  ],
])("refuses an export of %s", (_, lines, error) => {
  expect(() => read(...lines)).toThrow(error);
});

const turnsAt = (timeAt) =>
  [
    [["A?", "a", "B?"], "b", 2],
    [["A?"], "a", 1],
  ].map(([words, reply, second]) => ({
    ...run(words, reply),
    start_time: timeAt(second),
    metadata: { thread_id: "s" },
  }));

test.each([
  ["a zone of two digits", (second) => `2026-01-05T10:00:0${second}+00`],
  ["a named zone", (second) => `2026-01-05 10:00:0${second}.250000 UTC`],
  ["two zones", (second) => (second === 1 ? "2026-01-05T15:30:01+05:30" : "2026-01-05T10:00:02")],
  ["fractions of a second", (second) => `2026-01-05T10:00:00.${second === 1 ? "099999" : "1"}Z`],
  ["milliseconds as text", (second) => `176760720000${second}`],
])("orders calls by times with %s", (_, timeAt) => {
  expect(textsIn(...turnsAt(timeAt))).toEqual([[SYSTEM, "A?", "a", "B?", "b"]]);
});

test("refuses a time whose order it would have to guess", () => {
  expect(() => read(...turnsAt((second) => `05/01/2026 10:00:0${second}`))).toThrow(
    'export.jsonl, line 1 has the time "05/01/2026 10:00:02"',
  );
});

test.each([
  ["OpenAI's error", { error: { message: "Rate limit reached", type: "requests" } }, []],
  ["Anthropic's error", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, []],
  [
    "the AI SDK's bare list of calls",
    json([{ toolCallType: "function", toolCallId: "c1", toolName: "find", args: '{"id":7}' }]),
    [{ role: "assistant", text: "", toolCalls: [{ id: "c1", name: "find", args: '{"id":7}' }] }],
  ],
])("does not take %s for the assistant's words", (_, outputs, replies) => {
  expect(read({ ...run(["A?"]), outputs })[0].messages.slice(2)).toEqual(replies);
});

test("reads a whole reply that has an empty delta beside it", () => {
  const message = { role: "assistant", content: "a" };
  const readWith = (choice) => read({ ...run(["A?"]), outputs: { choices: [choice] } });
  expect(readWith({ message, delta: {} })).toEqual(readWith({ message }));
});

test("refuses a piece of a stream as a reply", () => {
  const outputs = { choices: [{ delta: { content: "a" } }] };
  expect(() => read({ ...run(["A?"]), outputs })).toThrow("output is one piece of a stream");
});
