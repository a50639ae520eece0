import { convertMessagesToCompletionsMessageParams } from "@langchain/openai";
import { fitRequest } from "../../models/fit-request.js";
import { withCaching } from "../../models/prompt-cache.js";
import { groupBy } from "../../packets/group-by.js";
import type { ModelCall } from "./relay.js";

/** What OpenAI's Batch API takes in one file, which must also be for one model. */
const FILE_LIMITS = { requests: 50_000, bytes: 200_000_000 };

/** Calls by their ids, as lines for OpenAI's Batch API, in an order that gives nothing away. */
export function batchRequests(calls: ReadonlyMap<string, ModelCall>) {
  return [...calls]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([id, call]) => ({
      custom_id: id,
      method: "POST",
      url: "/v1/chat/completions",
      body: bodyOf(call),
    }));
}

/** The texts of as few files as hold the requests. With no request, that is one empty file. */
export function batchFiles(requests: ReturnType<typeof batchRequests>, limits = FILE_LIMITS): string[] {
  const files: string[][] = [];
  for (const ofOneModel of groupBy(requests, ({ body }) => body.model).values()) {
    let [lines, bytes]: [string[], number] = [[], 0];
    for (const line of ofOneModel.map((request) => `${JSON.stringify(request)}\n`)) {
      const size = Buffer.byteLength(line);
      if (lines.length === limits.requests || bytes + size > limits.bytes) [lines, bytes] = [[], 0];
      if (lines.length === 0) files.push(lines);
      lines.push(line);
      bytes += size;
    }
  }
  return files.length > 0 ? files.map((lines) => lines.join("")) : [""];
}

function bodyOf({ chat, request: built }: ModelCall): { model: string; messages: object[] } {
  const request = fitRequest(chat, built);
  const { tools, tool_choice, response_format } = request;
  // The hints are left out: the next round comes after any cache has expired, and a key could give its case away.
  const { messages, options } = withCaching(chat, request.messages);
  const settings = chat.invocationParams({ tools, tool_choice, response_format, ...options } as object);
  return {
    ...settings,
    messages: convertMessagesToCompletionsMessageParams({ messages, model: settings.model }),
  };
}
