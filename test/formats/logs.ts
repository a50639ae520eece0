/** One conversation as each format logs it: two calls side by side, of which one fails, and then a third. */

const json = JSON.stringify;

export const SYSTEM = "Help with orders.";
export const ASK = "Where are orders A-1047 and B-2210?";
const SAY = "Let me look.";
const ORDER = { id: "A-1047", status: "lost", total: 42.5 };
const FAULT = "No such order";
const TELL = "A-1047 is lost.";
const THEN = "Refund it, please.";
const [A, B, REFUND] = [{ id: "A-1047" }, { id: "B-2210" }, { id: "A-1047", amount: 42.5 }];

const schema = { type: "object", properties: { id: { type: "string" } } };
const about = { name: "refund", description: "Pays an order back." };
export const TOOL = { ...about, parameters: schema };

const call = (id, name, args) => ({ id, type: "function", function: { name, arguments: json(args) } });
export const openAi = {
  tools: [{ type: "function", function: TOOL }],
  messages: [
    { role: "system", content: SYSTEM },
    { role: "user", content: ASK },
    { role: "assistant", content: SAY, tool_calls: [call("a", "find", A), call("b", "find", B)] },
    { role: "tool", tool_call_id: "a", content: json(ORDER) },
    { role: "tool", tool_call_id: "b", content: FAULT },
    { role: "assistant", content: TELL },
    { role: "user", content: THEN },
    { role: "assistant", content: null, tool_calls: [call("c", "refund", REFUND)] },
  ],
};

const text = (text) => ({ type: "text", text });
const use = (id, name, input) => ({ type: "tool_use", id, name, input });
const anthropic = {
  system: [{ ...text(SYSTEM), cache_control: { type: "ephemeral" } }],
  tools: [{ ...about, input_schema: schema }],
  messages: [
    { role: "user", content: ASK },
    {
      role: "assistant",
      content: [
        { type: "thinking", thinking: "Hmm", signature: "s" },
        text(SAY),
        use("a", "find", A),
        use("b", "find", B),
      ],
    },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: "a", content: [text(json(ORDER))] },
        { type: "tool_result", tool_use_id: "b", content: FAULT, is_error: true },
      ],
    },
    { role: "assistant", content: [text(TELL)] },
    { role: "user", content: [text(THEN)] },
    { role: "assistant", content: [{ type: "redacted_thinking", data: "x" }, use("c", "refund", REFUND)] },
  ],
};

const toolUse = (toolUseId, name, input) => ({ toolUse: { toolUseId, name, input } });
const cachePoint = { cachePoint: { type: "default" } };
const bedrock = {
  system: [{ text: SYSTEM }, cachePoint],
  toolConfig: { tools: [{ toolSpec: { ...about, inputSchema: { json: schema } } }, cachePoint] },
  messages: [
    { role: "user", content: [{ guardContent: { text: { text: ASK } } }] },
    {
      role: "assistant",
      content: [
        { reasoningContent: { reasoningText: { text: "Hmm" } } },
        { text: SAY },
        toolUse("a", "find", A),
        toolUse("b", "find", B),
      ],
    },
    {
      role: "user",
      content: [
        { toolResult: { toolUseId: "a", content: [{ json: ORDER }] } },
        { toolResult: { toolUseId: "b", content: [{ text: FAULT }], status: "error" } },
      ],
    },
    { role: "assistant", content: [{ text: TELL }] },
    { role: "user", content: [{ text: THEN }, cachePoint] },
    { role: "assistant", content: [toolUse("c", "refund", REFUND)] },
  ],
};

const item = (call_id, name, args) => ({
  type: "function_call",
  id: `fc_${call_id}`,
  call_id,
  name,
  arguments: json(args),
});
const said = (text) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text, annotations: [] }],
});
export const responses = {
  instructions: SYSTEM,
  tools: [{ type: "web_search" }, { type: "function", ...TOOL, strict: true }],
  input: [
    { role: "user", content: [{ type: "input_text", text: ASK }] },
    { type: "reasoning", id: "rs_1", summary: [], content: [{ type: "reasoning_text", text: "Hmm" }] },
    said(SAY),
    item("a", "find", A),
    item("b", "find", B),
    { type: "function_call_output", call_id: "a", output: json(ORDER) },
    { type: "function_call_output", call_id: "b", output: [{ type: "input_text", text: FAULT }] },
    said(TELL),
    { role: "user", content: THEN },
  ],
  output: [{ type: "reasoning", id: "rs_2", summary: [] }, item("c", "refund", REFUND)],
};

function modelMessages(args, [found, failed]) {
  const call = (toolCallId, toolName, input) => ({ type: "tool-call", toolCallId, toolName, [args]: input });
  const result = (toolCallId, outcome) => ({ type: "tool-result", toolCallId, toolName: "find", ...outcome });
  return {
    system: SYSTEM,
    tools: { refund: { description: about.description, inputSchema: { jsonSchema: schema } } },
    messages: [
      { role: "user", content: ASK },
      {
        role: "assistant",
        content: [{ type: "reasoning", text: "Hmm" }, text(SAY), call("a", "find", A), call("b", "find", B)],
      },
      { role: "tool", content: [result("a", found), result("b", failed)] },
      { role: "assistant", content: TELL },
      { role: "user", content: [text(THEN)] },
      { role: "assistant", content: [call("c", "refund", REFUND)] },
    ],
  };
}

const step = { type: "step-start" };
const uiMessages = (found, failed, refund) => ({
  tools: [{ type: "function", ...about, inputSchema: schema }],
  messages: [
    { id: "0", role: "system", parts: [text(SYSTEM)] },
    { id: "1", role: "user", parts: [text(ASK)] },
    {
      id: "2",
      role: "assistant",
      parts: [
        step,
        { type: "reasoning", text: "Hmm" },
        text(SAY),
        found,
        failed,
        step,
        text(TELL),
        { type: "data-map", data: {} },
      ],
    },
    { id: "3", role: "user", parts: [text(THEN)] },
    { id: "4", role: "assistant", parts: [step, refund] },
  ],
});
const invocation = (toolCallId, toolName, args, result?) => ({
  type: "tool-invocation",
  toolInvocation: { state: result ? "result" : "call", toolCallId, toolName, args, result },
});

const words = (content) => ({ type: "text", content });
const request = (id, name, args) => ({ type: "tool_call", id, name, arguments: args });
export const genAi = {
  "gen_ai.system_instructions": [words(SYSTEM)],
  "gen_ai.tool.definitions": [{ type: "function", ...TOOL }],
  "gen_ai.input.messages": [
    { role: "user", parts: [words(ASK)] },
    {
      role: "assistant",
      parts: [
        { type: "reasoning", content: "Hmm" },
        words(SAY),
        request("a", "find", A),
        request("b", "find", json(B)),
      ],
    },
    {
      role: "tool",
      parts: [
        { type: "tool_call_response", id: "a", response: ORDER },
        { type: "tool_call_response", id: "b", result: FAULT },
      ],
    },
    { role: "assistant", parts: [words(TELL)] },
    { role: "user", parts: [words(THEN)] },
  ],
  "gen_ai.output.messages": [
    { role: "assistant", parts: [request("c", "refund", REFUND)], finish_reason: "tool_call" },
  ],
};

export const REQUESTS = {
  Anthropic: anthropic,
  "an Anthropic batch": { custom_id: "1", params: anthropic },
  "Bedrock Converse": bedrock,
  "a Bedrock invocation log": {
    input: { inputBodyJson: { ...bedrock, messages: bedrock.messages.slice(0, -1) } },
    output: { outputBodyJson: { output: { message: bedrock.messages.at(-1) } } },
  },
  "OpenAI Responses": responses,
  "a request beside its response": {
    request: { ...openAi, messages: openAi.messages.slice(0, -1) },
    response: { choices: [{ message: openAi.messages.at(-1) }] },
  },
  "AI SDK model messages": modelMessages("input", [
    { output: { type: "json", value: ORDER } },
    { output: { type: "error-text", value: FAULT } },
  ]),
  "AI SDK 4 model messages": modelMessages("args", [{ result: ORDER }, { result: FAULT, isError: true }]),
  "AI SDK UI messages": uiMessages(
    { type: "tool-find", toolCallId: "a", state: "output-available", input: A, output: ORDER },
    {
      type: "dynamic-tool",
      toolName: "find",
      toolCallId: "b",
      state: "output-error",
      input: B,
      errorText: FAULT,
    },
    { type: "tool-refund", toolCallId: "c", state: "input-available", input: REFUND },
  ),
  "AI SDK 4 UI messages": uiMessages(
    invocation("a", "find", A, ORDER),
    invocation("b", "find", B, FAULT),
    invocation("c", "refund", REFUND),
  ),
  "OpenTelemetry's attributes": genAi,
};

/** The one thing that formats may differ in: some name the tool on its result. */
export const unnamed = (messages) => messages.map(({ toolName: _, ...message }) => message);
