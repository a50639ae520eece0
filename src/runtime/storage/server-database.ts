import pg from "pg";
import { InputError, messageOf } from "../../contracts/errors.js";
import { advisoryLocks } from "./advisory-locks.js";
import type { Database } from "./database.js";
import { areMoved, processOf, shareLocks } from "./lock-checks.js";

const CONNECT_TIMEOUT_MS = 5000;

/** Has the server free the locks of a machine that has vanished after some 20 s, where the default is two hours. */
const NOTICE_SILENCE =
  "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 20000";

/** An `@` after a `/`, `?` or `#` means that part of a password would be read, and shown, as the place. */
const POSTGRES_URL = /^postgres(ql)?:\/\/([^/?#]*@)?[^@]*$/;

/** What to do next, by the code of Postgres's error. */
const adviceOn = (setting: string): Record<string, string> => ({
  "28P01": `Check the user and the password in ${setting}.`,
  "28000": `Check the user in ${setting}, and that the server lets it in from here.`,
  "3D000": `Create the database, or correct its name in ${setting}.`,
});

export interface ServerOptions {
  databaseUrl: string;
  /** The same database, for the connection that holds locks, if `databaseUrl` is a pooler in transaction mode. */
  directUrl?: string;
}

/** A URL, with the words for it in messages. */
interface Address {
  setting: string;
  place: string;
  config: pg.PoolConfig;
}

class Client extends pg.Client {
  /** The server's process, as the other end named it on connecting. `pg` sets this, and its types leave it out. */
  declare processID: number;

  constructor(config?: pg.ClientConfig) {
    // Set on a pool, the timeout would also fail callers that only wait their turn for a connection.
    super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, keepAlive: true });
    this.on("error", survive);
  }
}

/** An `error` event with no listener ends the process. The pool replaces a dropped connection itself. */
function survive() {}

export async function openServerDatabase({ databaseUrl, directUrl }: ServerOptions): Promise<Database> {
  const main = addressOf("DATABASE_URL", databaseUrl);
  const direct = directUrl ? addressOf("DATABASE_DIRECT_URL", directUrl) : main;
  await refuseTransactionPooler(direct);

  const pool = new pg.Pool(main.config).on("error", survive);
  // Closing this connection frees its locks, so it is never closed for being idle.
  const lockConnection = new pg.Pool({
    ...direct.config,
    max: 1,
    idleTimeoutMillis: 0,
    onConnect: (client) => client.query(NOTICE_SILENCE),
  }).on("error", survive);
  const close = async () => {
    await pool.end();
    await lockConnection.end();
  };

  try {
    await Promise.all([
      pool.query("SELECT 1").catch(unreachable(main)),
      lockConnection.query("SELECT 1").catch(unreachable(direct)),
    ]);
    if (direct !== main && !(await shareLocks(lockConnection, pool))) {
      throw new InputError(
        `DATABASE_DIRECT_URL leads to ${direct.place}, which is not ${main.place}. Point both URLs at one database.`,
      );
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { place: main.place, pool, locks: advisoryLocks(lockConnection), close };
}

/** This has clients of its own, so that no lock or setting is left on a connection that others share. */
async function refuseTransactionPooler(address: Address): Promise<void> {
  const [first, second] = [new Client(address.config), new Client(address.config)];
  try {
    await first.connect();
    // A pooler makes up the process that it names, so a true one shows that there is no pooler.
    if ((await processOf(first)) === first.processID) return;
    await second.connect();
    if (!(await areMoved(first, second))) return;
  } catch (error) {
    unreachable(address)(error as Error);
  } finally {
    await Promise.all([first.end(), second.end()]);
  }
  throw new InputError(
    `${address.setting} reaches ${address.place} through a pooler in transaction mode, which cannot hold locks. ` +
      "Set DATABASE_DIRECT_URL to the same database, with no pooler or with one in session mode.",
  );
}

function addressOf(setting: string, connectionString: string): Address {
  const unusable = (cause: string) =>
    new InputError(
      `${setting} cannot be used: ${cause}. Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, ` +
        "with any @, /, ? or # inside a part percent-encoded.",
    );
  if (!POSTGRES_URL.test(connectionString)) throw unusable("it is not a Postgres URL");
  try {
    const { host, port, database } = new pg.Client({ connectionString });
    const config = { connectionString, Client, fallback_application_name: "baton" };
    return { setting, place: `the database "${database}" at ${host}:${port}`, config };
  } catch (error) {
    throw unusable(messageOf(error));
  }
}

function unreachable({ setting, place }: Address) {
  return (error: NodeJS.ErrnoException): never => {
    // A host with several addresses fails with a code and no message.
    const cause = error.message || error.code;
    const advice = adviceOn(setting)[error.code ?? ""] ?? `Check ${setting}, and that the server is running.`;
    throw new InputError(`Cannot connect to ${place}: ${cause}. ${advice}`);
  };
}
