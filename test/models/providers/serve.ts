import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { json } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { loadModels } from "../../../src/models/load-models.js";
import { APIS } from "./apis.js";

export const PROVIDERS = Object.keys(APIS);
export const calling = (name, ...argsOfEach) => ({ calls: argsOfEach.map((args) => ({ name, args })) });

/**
 * A provider's API on loopback, for one test. It gives the `turns` in order, of which one may also be "hang" or a
 * raw `{ status, body, headers }`. A request that breaks a rule gets a 400, and is listed in `refused`.
 */
export async function serve(provider, ...turns) {
  const api = APIS[provider];
  const [bodies, refused, sockets] = [[], [], []];
  const server = (provider === "bedrock" ? createHttp2Server : createServer)(async (request, response) => {
    const body = await json(request);
    bodies.push(body);
    const faults = api.path.test(request.url)
      ? [...api.faults(body, request.headers)]
      : [`No ${request.url}`];
    if (turns.length === 0) faults.push("No reply is scripted");
    refused.push(...faults);
    const message = faults.join("; ");
    const turn = message ? { status: 400, body: { message, error: { message } } } : turns.shift();
    if (turn === "hang") return;
    if (turn.status) {
      response.writeHead(turn.status, { "content-type": "application/json", ...turn.headers });
      return response.end(JSON.stringify(turn.body));
    }
    const calls = turn.calls?.map((call, at) => ({ ...call, id: `${provider}_${bodies.length}_${at}` }));
    const reply = api.reply({ ...turn, calls }, body, request.url);
    response.writeHead(200, { "content-type": reply.type }).end(reply.body);
  });
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  const env = { BATON_MODEL: api.model, ...api.env(`http://127.0.0.1:${server.address().port}`) };
  // AWS's client reads the process's own environment.
  if (provider === "bedrock") for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const load = (more = {}) => loadModels({ backoffMs: 1 }, { ...env, ...more });
  return { env, bodies, refused, load };
}
