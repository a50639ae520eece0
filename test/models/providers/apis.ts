// Each provider's API in small: its documented rules for a request, and how it words a reply. Nothing here imports src/.
import { crc32 } from "node:zlib";
import { requestFaults, strictFaults } from "../../fixtures/openai-rules.js";

/** What the model says. Every API that signs its reasoning signs it by `signatureOf` its first call. */
export interface Turn {
  text?: string;
  calls?: { id: string; name: string; args: object }[];
}

const signatureOf = (call) => btoa(`signed ${call.name}`);
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const events = (all) => ({
  type: "text/event-stream",
  body: all
    .map((each) => `${each.type ? `event: ${each.type}\n` : ""}data: ${JSON.stringify(each)}\n\n`)
    .join(""),
});
const halves = (text) => [text.slice(0, 3), text.slice(3)];
const idsOf = (blocks, idOf) => String(blocks?.flatMap((block) => idOf(block) ?? []) ?? []);

const OPENAPI =
  "type description nullable enum properties required items anyOf minimum maximum minItems maxItems";

/** Gemini's subset of OpenAPI. Claude is held to it too, which is stricter than Claude is. */
export function* schemaFaults(schema) {
  const { type, properties = {}, required = [], items, anyOf = [] } = schema;
  for (const key of Object.keys(schema)) if (!OPENAPI.split(" ").includes(key)) yield `Unknown name "${key}"`;
  if (anyOf.length === 0 && (typeof type !== "string" || type === "null")) yield "type must be one type";
  if (schema.enum?.some((value) => typeof value !== "string" || !value)) yield "enum takes only text";
  if (type === "array" && !items) yield "items is missing";
  if (required.some((key) => !(key in properties))) yield "a required property is not defined";
  for (const each of [...Object.values(properties), ...anyOf, items ?? []].flat()) yield* schemaFaults(each);
}

const anthropic = {
  model: "anthropic:claude-sonnet-5",
  env: (url) => ({ ANTHROPIC_API_KEY: "a-key-for-tests", ANTHROPIC_BASE_URL: url }),
  path: /^\/v1\/messages$/,
  *faults({ tools = [], tool_choice, messages, max_tokens, ...body }, headers) {
    if (!(headers["x-api-key"] || headers.authorization) || !max_tokens)
      yield "A key and max_tokens are required";
    if (["any", "tool"].includes(tool_choice?.type))
      yield "Thinking may not be enabled when tool_choice forces a tool";
    if (tools.some((tool) => tool.strict)) yield "strict does not take this schema";
    for (const tool of tools) yield* schemaFaults(tool.input_schema);
    if (JSON.stringify([body, messages]).split('"cache_control"').length > 5) yield "At most 4 cache_control";
    for (const [at, { content }] of messages.entries()) {
      if (!Array.isArray(content)) continue;
      if (content.some((block) => block.type === "text" && !block.text)) yield "text must be non-empty";
      const calls = content.filter(({ type }) => type === "tool_use");
      if (calls.length === 0) continue;
      if (calls[0].id.startsWith("anthropic") && content[0].signature !== signatureOf(calls[0]))
        yield "Expected a signed thinking block";
      if (idsOf(calls, ({ id }) => id) !== idsOf(messages[at + 1]?.content, (block) => block.tool_use_id))
        yield "tool_use ids were found without tool_result blocks immediately after";
    }
  },
  reply({ text, calls = [] }: Turn, body) {
    const content = [
      ...calls
        .slice(0, 1)
        .map((call) => ({ type: "thinking", thinking: "Hm.", signature: signatureOf(call) })),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
    ];
    const usage = {
      input_tokens: 10,
      cache_read_input_tokens: 80,
      cache_creation_input_tokens: 10,
      output_tokens: 7,
    };
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    const message = { id: "msg_1", type: "message", role: "assistant", model: body.model };
    if (!body.stream) return json({ ...message, content, stop_reason, usage });
    const streamed = ({ type, thinking, signature, text, input, ...call }) =>
      ({
        thinking: [
          { type, thinking: "" },
          { type: "thinking_delta", thinking },
          { type: "signature_delta", signature },
        ],
        text: [{ type, text: "" }, ...halves(text ?? "").map((text) => ({ type: "text_delta", text }))],
        tool_use: [
          { type, ...call, input: {} },
          ...halves(JSON.stringify(input ?? {})).map((partial_json) => ({
            type: "input_json_delta",
            partial_json,
          })),
        ],
      })[type];
    return events([
      { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 0 } } },
      ...content
        .map(streamed)
        .flatMap(([content_block, ...deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 7 } },
      { type: "message_stop" },
    ]);
  },
};

const google = {
  model: "google:gemini-3-flash",
  env: (url) => ({ GOOGLE_API_KEY: "a-key-for-tests", GOOGLE_GEMINI_BASE_URL: url }),
  path: /^\/v1beta\/models\/gemini-3-flash:(generateContent|streamGenerateContent\?alt=sse)$/,
  *faults({ tools = [], contents }, headers) {
    if (!headers["x-goog-api-key"]) yield "API key not valid";
    for (const { parameters } of tools.flatMap((tool) => tool.functionDeclarations)) {
      if (parameters && Object.keys(parameters.properties).length === 0)
        yield "properties should be non-empty";
      if (parameters) yield* schemaFaults(parameters);
    }
    for (const [at, { parts }] of contents.entries()) {
      const calls = parts.filter((part) => part.functionCall);
      if (calls.length === 0) continue;
      if (calls[0].thoughtSignature !== signatureOf(calls[0].functionCall))
        yield "Function call is missing its thought_signature";
      if (contents[at + 1]?.parts.filter((part) => part.functionResponse).length !== calls.length)
        yield "The number of function response parts must equal the number of function call parts";
    }
  },
  reply({ text, calls = [] }: Turn, _, path) {
    const parts = calls.map(({ name, args }, at) => ({
      functionCall: { name, args },
      ...(at === 0 && { thoughtSignature: signatureOf({ name }) }),
    }));
    const holding = (parts, finishReason?) => ({
      candidates: [{ content: { role: "model", parts }, finishReason }],
    });
    const usageMetadata = {
      promptTokenCount: 100,
      cachedContentTokenCount: 80,
      candidatesTokenCount: 3,
      thoughtsTokenCount: 4,
      totalTokenCount: 107,
    };
    const last = (words) => ({
      ...holding(words ? [{ text: words }, ...parts] : parts, "STOP"),
      usageMetadata,
    });
    if (!path.includes("stream")) return json(last(text));
    const [first, rest] = halves(text ?? "");
    return events([...(first ? [holding([{ text: first }])] : []), last(rest)]);
  },
};

/** One message of AWS's binary event stream. */
function frame([name, payload]) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const headers = Object.entries({ ":message-type": "event", ":event-type": name }).map(([key, value]) =>
    Buffer.from([key.length, ...Buffer.from(key), 7, 0, value.length, ...Buffer.from(value)]),
  );
  const [head, body] = [Buffer.concat(headers), Buffer.from(JSON.stringify(payload))];
  const prelude = Buffer.concat([number(head.length + body.length + 16), number(head.length)]);
  const message = Buffer.concat([prelude, number(crc32(prelude)), head, body]);
  return Buffer.concat([message, number(crc32(message))]);
}

const bedrock = {
  model: "bedrock:us.anthropic.claude-sonnet-5-v1:0",
  // With static credentials and an endpoint, AWS's client looks nowhere else for either.
  env: (url) => ({
    AWS_REGION: "us-east-1",
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
    AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "false",
    AWS_EC2_METADATA_DISABLED: "true",
    BEDROCK_AWS_ACCESS_KEY_ID: "an-id-for-tests",
    BEDROCK_AWS_SECRET_ACCESS_KEY: "a-key-for-tests",
  }),
  path: /^\/model\/us.anthropic.claude-sonnet-5-v1%3A0\/converse(-stream)?$/,
  *faults({ toolConfig, messages }, headers) {
    if (!headers.authorization) yield "Missing Authentication Token";
    if (toolConfig?.toolChoice) yield "Thinking may not be enabled when tool_choice forces a tool";
    for (const { toolSpec } of toolConfig?.tools ?? []) yield* schemaFaults(toolSpec.inputSchema.json);
    for (const [at, { role, content }] of messages.entries()) {
      if (role !== (at % 2 ? "assistant" : "user"))
        yield "A conversation must alternate between user and assistant";
      if (content.some(({ text }) => text?.trim() === "")) yield "The text field is blank";
      const calls = content.flatMap((block) => block.toolUse ?? []);
      if (calls.length === 0) continue;
      if (content[0].reasoningContent?.reasoningText.signature !== signatureOf(calls[0]))
        yield "Expected signed reasoning";
      if (
        idsOf(calls, (call) => call.toolUseId) !==
        idsOf(messages[at + 1]?.content, (block) => block.toolResult?.toolUseId)
      )
        yield "Expected toolResult blocks";
    }
  },
  reply({ text, calls = [] }: Turn, _, path) {
    const content = [
      ...calls.slice(0, 1).map((call) => ({
        reasoningContent: { reasoningText: { text: "Hm.", signature: signatureOf(call) } },
      })),
      ...(text ? [{ text }] : []),
      ...calls.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: args } })),
    ];
    const usage = {
      inputTokens: 10,
      cacheReadInputTokens: 80,
      cacheWriteInputTokens: 10,
      outputTokens: 7,
      totalTokens: 107,
    };
    const stopReason = calls.length > 0 ? "tool_use" : "end_turn";
    if (!path.endsWith("stream"))
      return json({ output: { message: { role: "assistant", content } }, stopReason, usage });
    const streamed = content.flatMap(({ reasoningContent, text, toolUse }, contentBlockIndex) => {
      const delta = (delta) => ["contentBlockDelta", { contentBlockIndex, delta }];
      if (text) return halves(text).map((text) => delta({ text }));
      if (reasoningContent)
        return Object.entries(reasoningContent.reasoningText).map(([key, value]) =>
          delta({ reasoningContent: { [key]: value } }),
        );
      const pieces = halves(JSON.stringify(toolUse.input)).map((input) => delta({ toolUse: { input } }));
      return [["contentBlockStart", { contentBlockIndex, start: { toolUse } }], ...pieces];
    });
    const all = [
      ["messageStart", { role: "assistant" }],
      ...streamed,
      ["messageStop", { stopReason }],
      ["metadata", { usage }],
    ];
    return { type: "application/vnd.amazon.eventstream", body: Buffer.concat(all.map(frame)) };
  },
};

const ollama = {
  model: "ollama:llama3:8b",
  env: (url) => ({ OLLAMA_BASE_URL: url }),
  path: /^\/api\/chat$/,
  *faults({ model, tools = [], messages }) {
    if (model !== "llama3:8b") yield `model '${model}' not found`;
    if (messages.some(({ content }) => typeof content !== "string"))
      yield "cannot unmarshal content into a string";
    for (const tool of tools) yield* schemaFaults(tool.function.parameters);
  },
  reply({ text = "", calls = [] }: Turn) {
    const tool_calls = calls.map(({ name, args }) => ({ function: { name, arguments: args } }));
    const lines = [
      ...halves(text).map((content) => ({ message: { role: "assistant", content } })),
      { message: { role: "assistant", content: "", tool_calls } },
      {
        message: { role: "assistant", content: "" },
        done: true,
        done_reason: "stop",
        prompt_eval_count: 100,
        eval_count: 7,
      },
    ];
    return { type: "application/x-ndjson", body: lines.map((line) => `${JSON.stringify(line)}\n`).join("") };
  },
};

const responses = {
  model: "openai:gpt-5.6",
  env: (url) => ({
    OPENAI_API_KEY: "a-key-for-tests",
    OPENAI_BASE_URL: `${url}/v1`,
    BATON_PROMPT_CACHE: "openai",
  }),
  path: /^\/v1\/responses$/,
  *faults({ tools = [], input, store, include }) {
    if (store !== false || !include?.includes("reasoning.encrypted_content"))
      yield "This organisation stores nothing";
    for (const tool of tools)
      yield* tool.strict ? strictFaults(tool.parameters) : ["The test wants strict tools"];
    for (const [at, item] of input.entries()) {
      if (Array.isArray(item.content) && item.content.some(({ type }) => !/^(in|out)put_/.test(type)))
        yield "Invalid type of content";
      if (item.type !== "function_call") continue;
      if (input[at - 1].type !== "function_call" && input[at - 1].encrypted_content !== signatureOf(item))
        yield "A function_call was provided without its required reasoning item";
      if (!input.some(({ type, call_id }) => type === "function_call_output" && call_id === item.call_id))
        yield "No tool output found";
    }
  },
  reply({ text, calls = [] }: Turn, body) {
    const output = [
      ...(text
        ? [
            {
              type: "message",
              id: "msg_1",
              role: "assistant",
              content: [{ type: "output_text", text, annotations: [] }],
            },
          ]
        : []),
      ...calls.slice(0, 1).map((call) => ({
        type: "reasoning",
        id: `rs_${call.id}`,
        summary: [],
        encrypted_content: signatureOf(call),
      })),
      ...calls.map(({ id, name, args }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(args),
      })),
    ];
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 80, cache_write_tokens: 10 },
      output_tokens: 7,
      total_tokens: 107,
    };
    const response = { id: "resp_1", object: "response", status: "completed", error: null, output, usage };
    if (!body.stream) return json(response);
    const deltas = halves(text ?? "").map((delta) => ({ type: "response.output_text.delta", delta }));
    return events([...deltas, { type: "response.completed", response }]);
  },
};

const azure = {
  model: "azure:desk",
  env: (url) => ({ AZURE_OPENAI_API_KEY: "a-key-for-tests", AZURE_OPENAI_ENDPOINT: `${url}/` }),
  path: /^\/openai\/(v1\/chat\/completions|deployments\/desk\/chat\/completions\?api-version=2024-10-21)$/,
  *faults(body, headers) {
    if (!headers["api-key"]) yield "Access denied due to a missing subscription key";
    for (const [, fault] of requestFaults(body)) yield fault;
  },
  reply({ text = null, calls = [] }: Turn, body) {
    const tool_calls = calls.map(({ id, name, args }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }));
    const usage = {
      prompt_tokens: 100,
      prompt_tokens_details: { cached_tokens: 80 },
      completion_tokens: 7,
      total_tokens: 107,
    };
    const message = { role: "assistant", content: text, tool_calls };
    if (!body.stream) return json({ choices: [{ message, finish_reason: "stop" }], usage });
    // Azure opens a stream with its filter's results, and no choice.
    return events([
      { choices: [], prompt_filter_results: [] },
      { choices: [{ delta: message }] },
      { choices: [{ delta: {}, finish_reason: "stop" }], usage },
    ]);
  },
};

export const APIS = { anthropic, google, bedrock, ollama, responses, azure };
