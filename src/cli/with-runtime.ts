import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf, RefusedError } from "../contracts/errors.js";
import type { LedgerEvent } from "../contracts/ledger-event.js";
import type { Runtime } from "../runtime/runtime.js";
import { storageFromEnv } from "../runtime/settings.js";
import { isLostConnection } from "../runtime/storage/reconnect.js";
import type { Storage } from "../runtime/storage/storage.js";
import { configuredModels, readConfig } from "./config.js";
import { loadWorkflows } from "./load-workflows.js";
import { commandLine, inline } from "./terminal.js";

export interface OpenOptions {
  /** Whether to make a data folder if there is none. Only a new session has a use for an empty one. */
  create?: boolean;
  onEvent?(event: LedgerEvent): void;
}

/** Opens the database for as long as `act` takes, and no longer, since the data folder serves one process. */
export async function withRuntime<T>(
  act: (runtime: Runtime, storage: Storage) => Promise<T>,
  { create, onEvent }: OpenOptions = {},
) {
  const missing = !create && missingDataDir();
  if (missing) {
    throw new InputError(
      `There is no data folder ${missing}, and so no session. Set BATON_DATA_DIR or DATABASE_URL as it was for the run.`,
    );
  }

  const { approversFromEnv } = await import("../runtime/approvers.js");
  const { Runtime } = await import("../runtime/runtime.js");
  const { openStorage } = await import("../runtime/storage/storage.js");
  const workflows = await loadWorkflows();
  const { onEscalation, callbacks, store } = (await readConfig(".")) ?? {};
  const models = await configuredModels();
  const approvers = approversFromEnv(process.env);
  const storage = await openStorage(storageFromEnv(process.env));

  let sessionId: string | undefined;
  const watch = (event: LedgerEvent) => {
    sessionId = event.sessionId;
    onEvent?.(event);
  };
  try {
    const runtime = new Runtime({
      workflows,
      storage,
      models,
      approvers,
      onEscalation,
      callbacks,
      store,
      onEvent: watch,
    });
    return await act(runtime, storage);
  } catch (error) {
    if (error instanceof InputError || error instanceof RefusedError) throw error;
    throw new Error(explainStop(error, sessionId), { cause: error });
  } finally {
    await storage.close();
    // Callbacks run in the background, and the config's `onExit` may shut their exporter down.
    await (await import("@langchain/core/callbacks/promises")).awaitAllCallbacks();
  }
}

/** The path of the data folder, if one is to be used and nothing has made it yet. */
export function missingDataDir(): string | undefined {
  const options = storageFromEnv(process.env);
  return "dataDir" in options && !existsSync(options.dataDir) ? resolve(options.dataDir) : undefined;
}

/** Before anything has run there is no data, which is no error and no reason to make a data folder. */
export async function withTallies<T>(
  workflow: string | undefined,
  read: (storage: Storage) => Promise<T>,
): Promise<T> {
  if (missingDataDir()) return read((await import("../runtime/storage/memory-storage.js")).memoryStorage());
  return withRuntime(({ workflows }, storage) => {
    // An unknown name is no error, since a workflow's ledgers outlive its definition.
    if (workflow !== undefined && !workflows.some(({ name }) => name === workflow))
      console.error(
        inline(`No workflow is named "${workflow}" now, so only stored sessions of that name can count.`),
      );
    return read(storage);
  });
}

/** Says why a command stopped through no fault of its caller's, and how to go on. */
export function explainStop(error: unknown, lastSeen: string | undefined): string {
  const sessionId: string | undefined = Object(error).sessionId ?? lastSeen;
  // Steps that run in parallel fail together, as do the several addresses of one host.
  if (error instanceof AggregateError && error.errors.length > 0)
    return explainStop(error.errors[0], sessionId);

  const cause = messageOf(error).replace(/\.$/, "");
  const next = sessionId ? `carry on with: ${commandLine(`resume ${sessionId}`)}` : "give the command again.";
  return isLostConnection(error)
    ? `The connection to the database of DATABASE_URL was lost (${cause}).\nFinished steps are kept. Once it is back, ${next}`
    : `Stopped by an error: ${cause}.\nFinished steps are kept, and BATON_DEBUG=1 shows the stack. Once it is mended, ${next}`;
}
