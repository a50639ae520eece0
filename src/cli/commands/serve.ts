import { once } from "node:events";
import { Command } from "commander";
import { z } from "zod";
import { offerAgents } from "../../a2a/offers.js";
import type { Backend } from "../../console/access.js";
import { type ConsoleOptions, createConsole } from "../../console/app.js";
import type { Address } from "../../console/guards.js";
import { listen } from "../../console/listen.js";
import { CALLS_A_MINUTE } from "../../console/rate-limit.js";
import { Keyring } from "../../console/sign-in/keyring.js";
import { signInRoutes } from "../../console/sign-in/routes.js";
import { parseInput } from "../../contracts/errors.js";
import type { Prices } from "../../evals/run/prices.js";
import { accountsFromEnv } from "../../runtime/approvers.js";
import type { LogEntry } from "../../runtime/work/log.js";
import { Worker } from "../../runtime/work/worker.js";
import { readConfig } from "../config.js";
import { prices } from "../eval/flags.js";
import { queueOption, wantsQueue, withQueue } from "../queue-flag.js";
import { printLogEntry, untilStopped } from "../serving.js";
import { bold, type JsonFlag, printJson } from "../terminal.js";
import { wholeNumber } from "../whole-number.js";
import { withRuntime } from "../with-runtime.js";

type Flags = JsonFlag & {
  port: string;
  host: string;
  publicUrl?: string;
  a2a?: string[];
  rateLimit: number;
  prices?: Prices;
};

interface ServerOutput {
  ready(url: string): void;
  log(entry: LogEntry): void;
}

const Port = z
  .string()
  .refine((text) => /^\d+$/.test(text) && Number(text) < 2 ** 16, "expected a number from 0 to 65535")
  .transform(Number);

/** Node takes an empty host to mean every address. */
const Host = z.string().trim().min(1, "must not be empty");

const PublicUrl = z
  .url({ protocol: /^https?$/, error: "expected an address such as https://baton.example.com" })
  .transform((text) => new URL(text))
  .refine(({ href, origin }) => href === `${origin}/`, "the console needs a host of its own, with no path");

const SWEEP = { concurrency: 10, sweepMs: 5000, graceMs: 20_000 };

export const serveCommand = new Command("serve")
  .description("serve the approval console and its JSON API, and carry on whatever is due")
  .option("--port <n>", "the port; 0 picks one that is free", "4141")
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option("--public-url <url>", "where people reach it, if that is through a proxy")
  .option("--a2a <workflows...>", "also offer these workflows as A2A agents")
  .option("--rate-limit <n>", "API calls a minute, for each approver", wholeNumber, CALLS_A_MINUTE)
  .option("--prices <in,cached,out>", "for a million tokens, to show the bill in money", prices)
  .addOption(queueOption())
  .action(async (flags: Flags) => {
    const address = {
      port: parseInput(Port, flags.port, "--port"),
      host: parseInput(Host, flags.host, "--host"),
      publicUrl: parseInput(PublicUrl.optional(), flags.publicUrl, "--public-url"),
    };
    const { keyring, ...signOn } = await chooseSignOn(address);
    const agents = await offerAgents(flags.a2a, (await readConfig("."))?.a2a);
    const tell: ServerOutput = {
      ready: (url) => announce(address.publicUrl?.origin ?? url, keyring?.operator?.code, flags),
      log: (each) => ["failed", "stalled", "recovered"].includes(each.event) && printLogEntry(each, flags),
    };

    const options = { ...address, ...signOn, agents, rateLimit: flags.rateLimit, prices: flags.prices };
    const open = (wake?: Backend["wake"]) =>
      untilStopped((stop) =>
        withRuntime((runtime, storage) => serve({ runtime, storage, wake, ...options }, tell, stop), {
          create: true,
        }),
      );
    if (wantsQueue(flags)) return withQueue(flags.queue, ({ wake }) => open(wake));
    await open();
  });

/** The config's own sign-on, or else the keyring and its pages. See docs/approvals.md. */
async function chooseSignOn(address: Address) {
  const { authenticate } = (await readConfig(".")) ?? {};
  if (authenticate) return { authenticate };
  const keyring = new Keyring(accountsFromEnv(process.env));
  return { keyring, authenticate: keyring.authenticate, signIn: signInRoutes(keyring, address) };
}

/** Serves until `stop`, and then lets the sessions that are running finish. */
async function serve(
  options: ConsoleOptions & { host: string; port: number; agents: Awaited<ReturnType<typeof offerAgents>> },
  { ready, log }: ServerOutput,
  stop: AbortSignal,
) {
  const { runtime, storage, wake } = options;
  const cutOff = new AbortController();
  const backend = { ...options, signal: cutOff.signal };
  const agents = options.agents?.(backend);
  const server = await listen(createConsole({ ...backend, routes: agents?.routes }), options);
  ready(server.url);

  // With no workers, the server is its own: it follows up deadlines, and finishes what a crash left undone.
  const sweeping = !wake && new Worker({ runtime, sessions: storage.sessions, log, ...SWEEP }).run(stop);
  if (!stop.aborted) await once(stop, "abort");
  setTimeout(() => cutOff.abort(), SWEEP.graceMs).unref();
  await Promise.all([server.close(), sweeping]);
  await agents?.finished();
}

function announce(url: string, code: string | undefined, { json }: JsonFlag) {
  const signInUrl = code ? `${url}/sign-in?code=${code}` : null;
  if (json) return printJson({ url, signInUrl });
  console.log(`The console is at ${url}`);
  if (signInUrl) console.log(`Sign in with this link, which works once: ${bold(signInUrl)}`);
}
