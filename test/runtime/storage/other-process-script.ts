import { once } from "node:events";
import { openStorage } from "../../../src/runtime/storage/storage.js";
import { chained, note } from "./events.js";

const [job, options = ""] = process.argv.slice(2);

console.log("ready");
await once(process.stdin, "data");
const storage = await openStorage(JSON.parse(options)).catch((error) => {
  console.log(String(error));
  process.exit(1);
});

/** Reads, then writes what follows from it: two processes that did this at once would fork the chain. */
async function addEvent() {
  const events = await storage.ledger.read("counted");
  const actors = [...events.map(({ actor }) => actor), `process ${process.pid}`];
  const entries = actors.map((actor) => note("counted", actor));
  await storage.ledger.append(chained("counted", entries));
  return entries.length;
}

if (job === "hold") {
  await storage.withSession("held", async () => {
    console.log("holding");
    await once(process.stdin, "end");
  });
}
if (job === "count") {
  for (let round = 0; round < 5; round += 1) await storage.withSession("counted", addEvent);
}
while (job === "write") console.log(await addEvent());

await storage.close();
process.stdin.destroy();
