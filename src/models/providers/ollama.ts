import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { ChatOllama as Client } from "@langchain/ollama";
import { z } from "zod";
import { Address, clientFields, readEnv } from "../settings.js";
import { importPackage } from "./import-package.js";

const Env = z.object({ OLLAMA_BASE_URL: Address.default("http://127.0.0.1:11434") });

export async function ollama(model: string, env: NodeJS.ProcessEnv): Promise<BaseChatModel> {
  const { ChatOllama } = await importPackage<typeof import("@langchain/ollama")>("@langchain/ollama");
  const fields = clientFields(model, env, { keyVariable: "the server", addressVariable: "OLLAMA_BASE_URL" });
  const baseUrl = readEnv(Env, env).OLLAMA_BASE_URL;

  /** The client ignores a signal until a chunk comes, and then ends all its calls. So each call has its own. */
  class OllamaModel extends ChatOllama {
    override _streamResponseChunks(
      ...[messages, { signal, ...options }, run]: Parameters<Client["_streamResponseChunks"]>
    ) {
      const fetchUntilAborted: typeof fetch = (input, init) => fetch(input, { ...init, signal });
      const client = new ChatOllama({ ...fields, baseUrl, fetch: fetchUntilAborted });
      return client._streamResponseChunks(messages, options, run);
    }
  }
  return new OllamaModel({ ...fields, baseUrl });
}
