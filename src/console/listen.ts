import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { InputError, RefusedError } from "../contracts/errors.js";
import type { Env } from "./access.js";

interface Listening {
  url: string;
  /** Takes no more requests, and returns once those under way have been answered. */
  close(): Promise<void>;
}

/** How long a caller who is still sending or receiving may hold up a server that is closing. */
const LINGER_MS = 1000;

export async function listen(
  app: Hono<Env>,
  { host, port }: { host: string; port: number },
): Promise<Listening> {
  // A handler outlives its connection if the caller hangs up, and it still needs the database.
  const underWay = new Set<Promise<unknown>>();
  const fetch = (request: Request) => {
    const response = answer(app, request).finally(() => underWay.delete(response));
    underWay.add(response);
    return response;
  };
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));

  await once(server.listen(port, host), "listening").catch(({ code, message }) => {
    throw code === "EADDRINUSE"
      ? new RefusedError(`Port ${port} is in use. Choose another with --port, or 0 for any that is free.`)
      : new InputError(`Cannot listen on ${host}, port ${port} (${message}). Check --host and --port.`);
  });

  return {
    url: `http://${inUrl(host)}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      await Promise.allSettled(underWay);
      server.closeIdleConnections();
      const linger = setTimeout(() => server.closeAllConnections(), LINGER_MS);
      await closed;
      clearTimeout(linger);
      await Promise.allSettled(underWay);
    },
  };
}

/**
 * The adapter's own request can be copied, as `bodyLimit` does, only if it may replace the global `Request` and
 * `Response`. Those must stay as they are for a workflow's tools, which run in this process.
 */
async function answer(app: Hono<Env>, { url, method, headers, body }: Request): Promise<Response> {
  const response = await app.fetch(new Request(url, { method, headers, body, duplex: "half" }));
  // A body that was refused unread would block the caller's next request on the same connection.
  if (body && !body.locked) body.pipeTo(new WritableStream()).catch(() => {});
  return response;
}

function inUrl(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "localhost";
  return isIPv6(host) ? `[${host}]` : host;
}
