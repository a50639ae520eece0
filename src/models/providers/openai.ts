import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { InputError } from "../../contracts/errors.js";
import { openAiModel, serverIn } from "../openai.js";

/** OpenAI's newest models take tools only through the Responses API, and all the others take them there too. */
export function openAi(model: string, env: NodeJS.ProcessEnv): BaseChatModel {
  const server = serverIn(env);
  if (!server) throw new InputError(`The model "openai:${model}" needs OPENAI_API_KEY.`);
  return openAiModel(model, env, server, "responses");
}
