import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { SendMessageRequest } from "@a2a-js/sdk";
import { onTestFinished, vi } from "vitest";
import { connect } from "../../src/a2a/client/connect.js";
import { remoteAgent } from "../../src/a2a/index.js";
import { offerAgents } from "../../src/a2a/offers.js";
import { createConsole } from "../../src/console/app.js";
import { listen } from "../../src/console/listen.js";
import { defineWorkflow, memoryStorage, Runtime } from "../../src/index.js";
import { payment, proposing, sessionOf } from "../fixtures/team.js";

const CALLERS = {
  shop: { name: "shop", may: ["delegate"] },
  rival: { name: "rival", may: ["delegate"] },
  reader: { name: "reader", may: [] },
};

/** A workflow whose one role is `run`, offered on a real console. Each caller's token is their name. */
export async function served(run = () => ({ ...proposing(250), reply: "Paid." }), more = {}) {
  const { offer = {}, effect = {}, ...definition } = more;
  const { pay, paid } = payment(effect);
  const roles = { clerk: { purpose: "Pay.", proposes: [pay], run } };
  const route = ({ after }) => ({ to: after === "message" ? ["clerk"] : [] });
  const storage = memoryStorage();
  const workflows = [defineWorkflow({ name: "payouts", roles, route, ...definition })];
  const runtime = new Runtime({ workflows, storage });
  const agents = (await offerAgents([], { payouts: offer }))({ runtime, storage });
  const authenticate = ({ headers }) => CALLERS[headers.get("Authorization")?.replace("Bearer ", "")];
  const app = createConsole({ runtime, storage, authenticate, routes: agents.routes });
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close().then(agents.finished));

  const url = `${server.url}/api/a2a/payouts`;
  return {
    url,
    runtime,
    paid,
    sessions: async () => (await runtime.list()).items,
    decide: async (type) => runtime.decide({ type, escalationId: (await runtime.inbox())[0].id, by: "fin" }),
    /** The SDK's own client. */
    clientOf: async (token) => (await connect({ url: new URL(url), token }, undefined)).client,
  };
}

export const saying = (text, message = {}, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], ...message },
    configuration,
  });

/** A session of a workflow whose one role is the agent at `url`. */
export function callerOf(url, { limits = {}, facts = {}, ...remote } = {}) {
  const roles = { finance: { purpose: "Pay the user.", ...remoteAgent({ url, token: "shop", ...remote }) } };
  const session = sessionOf(defineWorkflow({ name: "desk", roles, limits, facts }));
  return {
    ...session,
    /** It starts at the real time, by which the other side judges the deadline for its ack. */
    begin(said = "Please pay me.") {
      session.wait((Date.now() - Date.parse("2026-03-01T09:00:00Z")) / 60_000);
      return session.start(said);
    },
    failures: async () => (await session.events("setback.routed")).map(({ failure }) => failure),
  };
}

/** Loses the answer to the first call of a method, once the server has had the call. */
export function losingFirst(method) {
  const real = fetch;
  let isLost = false;
  vi.spyOn(globalThis, "fetch").mockImplementation(async (address, init) => {
    const response = await real(address, init);
    if (isLost || !String(init?.body).includes(`"method":"${method}"`)) return response;
    isLost = true;
    throw new TypeError("fetch failed");
  });
}

/** Keeps the first call of a method from the server until `deliver`, which comes through even if its caller has left. */
export function holdingFirst(method) {
  const real = fetch;
  const held = { deliver: undefined };
  vi.spyOn(globalThis, "fetch").mockImplementation(async (address, init) => {
    if (held.deliver || !String(init?.body).includes(`"method":"${method}"`)) return real(address, init);
    held.deliver = () => real(address, { ...init, signal: undefined });
    await once(init.signal, "abort");
    throw init.signal.reason;
  });
  return held;
}
