/**
 * The time of a turn as a session grows, with models that answer at once. Run it with:
 * `.ci/with-postgres npx tsx bench/long-session.ts [TURNS] [chat|support]`
 */
import { mean, median } from "simple-statistics";
import { wholeNumber } from "../src/cli/whole-number.js";
import { Runtime } from "../src/index.js";
import { support } from "../src/workflows/support/workflow.js";
import { chatOn, messageAt, timed, withStorage } from "./chat.js";

const TURNS = wholeNumber(process.argv[2] ?? "1000");
/** Each figure is taken over this many turns on either side of the one that it names. */
const AROUND = 8;
/** A session of this length is run first, so that turn 10 does not pay for compiling the code. */
const WARM_UP = 100;

const SUPPORT_MESSAGES = [
  "Where is the parcel of order A-1047?",
  "Thanks.",
  "Is your showroom open over the holidays?",
  "Has the parcel arrived yet?",
];

await withStorage(async (storage) => {
  const workloads = {
    chat: { runtime: chatOn(storage).runtime, context: {}, say: messageAt },
    support: {
      runtime: new Runtime({ workflows: [support], storage }),
      context: { customerId: "c-207" },
      say: (turn: number) => SUPPORT_MESSAGES[(turn - 1) % SUPPORT_MESSAGES.length] ?? "",
    },
  };

  for (const [name, { runtime, context, say }] of Object.entries(workloads)) {
    if (process.argv[3] && process.argv[3] !== name) continue;
    const play = async (turns: number) => {
      const sessionId = `${name}-${turns}`;
      const times = [];
      for (let turn = 1; turn <= turns; turn++) {
        const take = async () => {
          const { status, reply } = await (turn === 1
            ? runtime.start(name, { sessionId, context, messages: [{ role: "user", content: say(turn) }] })
            : runtime.send(sessionId, say(turn)));
          if (status !== "done" || !reply) throw new Error(`Turn ${turn} is ${status}, with reply ${reply}.`);
        };
        times.push(await timed(take));
      }
      return times;
    };

    await play(WARM_UP);
    const times = await play(TURNS + AROUND);
    const rows = [...[10, 100, 300].filter((turn) => turn < TURNS), TURNS].map((turn) => {
      const near = times.slice(Math.max(turn - AROUND, 0), turn + AROUND);
      const [ms, cpuMs] = [near.map((each) => each.ms), near.map((each) => each.cpuMs)];
      return {
        turn,
        medianMs: Math.round(median(ms)),
        meanMs: Math.round(mean(ms)),
        meanCpuMs: Math.round(mean(cpuMs)),
      };
    });
    console.log(name);
    console.table(rows);
  }
});
