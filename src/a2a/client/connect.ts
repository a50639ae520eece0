import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { RoleFailure } from "../../nodes/role/kit.js";
import type { Remote } from "../remote-agent.js";
import { HANDOFF_EXTENSION } from "../wire.js";

/** Reads an agent's card, and makes a client that follows it to no other origin. */
export async function connect({ url, token }: Remote, signal: AbortSignal | undefined) {
  const fetchImpl: typeof fetch = async (address, init) => {
    const { origin } = new URL(String(address));
    if (origin !== url.origin)
      throw new RoleFailure("not_authorised", `its card leads to ${origin}, which is not the role's address`);
    const headers = new Headers(init?.headers);
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const response = await fetch(address, { ...init, headers, signal, redirect: "manual" });
    if (response.status !== 401 && response.status !== 403) return response;
    await response.body?.cancel();
    throw new RoleFailure("not_authorised", `it refused the role's token (HTTP ${response.status})`);
  };
  const card = await new DefaultAgentCardResolver({ fetchImpl }).resolve(url.href.replace(/\/?$/, "/"));
  const transports = [new JsonRpcTransportFactory({ fetchImpl }), new RestTransportFactory({ fetchImpl })];
  return {
    client: await new ClientFactory({ transports }).createFromAgentCard(card),
    isBaton: card.capabilities?.extensions?.some(({ uri }) => uri === HANDOFF_EXTENSION) ?? false,
  };
}

export type Agent = Awaited<ReturnType<typeof connect>>;
