import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { inspect } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { InputError } from "../../../src/contracts/errors.js";
import { openStorage } from "../../../src/runtime/storage/storage.js";

async function failureOf(databaseUrl: string) {
  const error = await openStorage({ databaseUrl }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(inspect(error)).not.toContain("s3cret");
  return error.message;
}

async function listen(onConnection: (socket: Socket) => void) {
  const server = createServer(onConnection).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `postgres://ada:s3cret@127.0.0.1:${port}/shop` };
}

it.each([
  "",
  "s3cret",
  "mysql://ada:s3cret@127.0.0.1:PORT/shop",
  "postgres://ada:s3cret@127.0.0.1:port/shop",
  "postgres://127.0.0.1:PORT/s3cret@127.0.0.1/shop",
  "postgres://ada:s3cret#1@127.0.0.1:PORT/shop",
])("refuses the malformed URL %j without showing its password", async (url) => {
  const { port } = await listen((socket) => socket.destroy());
  const message = await failureOf(url.replace("PORT", String(port)));
  expect(message).toMatch(/DATABASE_URL cannot be used.*postgres:\/\/USER/);
});

it("names the host, port and database when nothing listens there", async () => {
  const { server, port, url } = await listen(() => {});
  await once(server.close(), "close");
  expect(await failureOf(url)).toContain(`"shop" at 127.0.0.1:${port}: connect ECONNREFUSED`);
});

it("names the place when what listens there hangs up", async () => {
  const { port, url } = await listen((socket) => socket.resume().end());
  expect(await failureOf(url)).toContain(`"shop" at 127.0.0.1:${port}`);
});

it("gives up on a server that never answers", async () => {
  const { port, url } = await listen((socket) => socket.resume());
  expect(await failureOf(url)).toContain(`"shop" at 127.0.0.1:${port}: timeout`);
});
