import { loadModels, openStorage, Runtime, type RuntimeOptions, type StorageOptions, stream } from "baton";
import { bikesDesk } from "./workflows/bikes/desk.js";

export async function openDesk(database: StorageOptions, tellStaff: RuntimeOptions["onEscalation"]) {
  const storage = await openStorage(database);
  const models = await loadModels({}, process.env);
  const runtime = new Runtime({ workflows: [bikesDesk], storage, models, onEscalation: tellStaff });
  return { runtime, close: () => storage.close() };
}

export function startChat(runtime: Runtime, customerId: string, text: string) {
  const messages = [{ role: "user", content: text }];
  return runtime.start("bikes-desk", { messages, context: { customerId } });
}

export async function* answer(runtime: Runtime, sessionId: string, text: string) {
  for await (const part of stream((options) => runtime.send(sessionId, text, options))) {
    if (part.type === "token") yield part.text;
  }
}
