import { messageOf } from "../contracts/errors.js";
import { commandLine } from "./terminal.js";

/** The graph catches the faults of models, tools and effects, so a connection that fails here is the database's. */
const LOST_CONNECTION =
  /^(08...|57P0.|E(CONN\w+|PIPE|TIMEDOUT|NOTFOUND|\w+UNREACH)) |Connection terminated|not (queryable|currently accepting)/;

/** Says why a command stopped through no fault of its caller's, and how to go on. */
export function explainStop(error: unknown, sessionId: string | undefined): string {
  // Steps that run in parallel fail together, as do the several addresses of one host.
  if (error instanceof AggregateError && error.errors.length > 0)
    return explainStop(error.errors[0], sessionId);

  const cause = messageOf(error).replace(/\.$/, "");
  const next = sessionId ? `carry on with: ${commandLine(`resume ${sessionId}`)}` : "give the command again.";
  return LOST_CONNECTION.test(`${(error as NodeJS.ErrnoException | undefined)?.code} ${cause}`)
    ? `The connection to the database of DATABASE_URL was lost (${cause}).\nFinished steps are kept. Once it is back, ${next}`
    : `Stopped by an error: ${cause}.\nFinished steps are kept, and BATON_DEBUG=1 shows the stack. Once it is mended, ${next}`;
}
