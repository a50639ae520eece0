import { modelsFromEnv } from "../models/openai.js";
import { Runtime, type RuntimeOptions } from "../runtime/runtime.js";
import { storageFromEnv } from "../runtime/settings.js";
import { openStorage } from "../runtime/storage/storage.js";
import { workflows } from "../workflows/index.js";

/** Opens the database for as long as `act` takes, and no longer, since the data folder serves one process. */
export async function withRuntime<T>(
  act: (runtime: Runtime) => Promise<T>,
  onEvent?: RuntimeOptions["onEvent"],
) {
  const models = modelsFromEnv(process.env);
  const storage = await openStorage(storageFromEnv(process.env));
  try {
    return await act(new Runtime({ workflows, storage, models, onEvent }));
  } finally {
    await storage.close();
  }
}
