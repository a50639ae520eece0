import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { z } from "zod";
import type { Format } from "../request.js";
import { Address, clientFields, Key, readEnv } from "../settings.js";
import { importPackage } from "./import-package.js";
import { joinTurns } from "./join-turns.js";

const Env = z.object({ GOOGLE_API_KEY: Key, GOOGLE_GEMINI_BASE_URL: Address.optional() });

type Request = { contents: { parts: object[] }[] };
type Options = { signal?: AbortSignal };

/** LangChain's client, whose own types call one of the methods that are overridden here private. */
interface Client extends BaseChatModel {
  _llmType(): string;
  _generate(): Promise<ChatResult>;
  _buildGenerateContentRequest(messages: BaseMessage[], options: Options): Request;
  completionWithRetry(request: Request, options?: Options): Promise<unknown>;
}

export async function google(model: string, env: NodeJS.ProcessEnv): Promise<BaseChatModel> {
  const { ChatGoogleGenerativeAI } = await importPackage<{
    ChatGoogleGenerativeAI: new (fields: object) => Client;
  }>("@langchain/google-genai");
  const given = readEnv(Env, { ...env, GOOGLE_API_KEY: env.GOOGLE_API_KEY || env.GEMINI_API_KEY });
  // LangChain does not hand a call's signal to the method that sends it.
  const signals = new WeakMap<Request, AbortSignal | undefined>();

  class GeminiModel extends ChatGoogleGenerativeAI {
    /** LangChain's conversion would take any field named `strict` out of a schema. */
    override bindTools(tools: NonNullable<Format["tools"]>, options?: object) {
      const functionDeclarations = tools.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        // Gemini refuses an object with no properties.
        ...(Object.keys(parameters.properties ?? {}).length > 0 && { parameters }),
      }));
      return this.withConfig({ ...options, tools: [{ functionDeclarations }] } as object);
    }

    /** Gemini wants the results of parallel calls in one turn, and LangChain gives each its own. */
    override _buildGenerateContentRequest(messages: BaseMessage[], options: Options): Request {
      const built = super._buildGenerateContentRequest(messages, options);
      const contents = joinTurns(built.contents, "parts", (...both) =>
        both.every(({ parts }) => parts.some((part) => "functionResponse" in part)),
      );
      const request = { ...built, contents };
      signals.set(request, options.signal);
      return request;
    }

    override completionWithRetry(request: Request) {
      return super.completionWithRetry(request, { signal: signals.get(request) });
    }
  }
  return new GeminiModel({
    ...clientFields(model, env, { keyVariable: "GOOGLE_API_KEY", addressVariable: "GOOGLE_GEMINI_BASE_URL" }),
    apiKey: given.GOOGLE_API_KEY,
    baseUrl: given.GOOGLE_GEMINI_BASE_URL,
  });
}
