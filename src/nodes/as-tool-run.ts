import { getCallbackManagerForConfig, patchConfig, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import type { JsonObject } from "../contracts/json.js";

/**
 * Shows `work` to callbacks as a tool's run, with whatever it calls beneath it. LangChain's own tools and lambdas
 * would stop waiting on an abort, and an effect has to be waited for.
 */
export async function asToolRun<Output extends { text: string }>(
  name: string,
  args: JsonObject,
  config: RunnableConfig,
  work: () => Promise<Output>,
): Promise<Output> {
  const manager = await getCallbackManagerForConfig(config);
  const tool = { lc: 1, type: "not_implemented" as const, id: [name] };
  const input = JSON.stringify(args);
  const run = await manager?.handleToolStart(tool, input, undefined, undefined, undefined, undefined, name);
  try {
    const within = patchConfig(config, { callbacks: run?.getChild() });
    const output = await AsyncLocalStorageProviderSingleton.runWithConfig(within, work);
    // A handler's failure must not pass for the effect's, which would then be run again or put in doubt.
    await run?.handleToolEnd(output.text).catch(() => {});
    return output;
  } catch (error) {
    await run?.handleToolError(error);
    throw error;
  }
}
