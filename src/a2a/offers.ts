import { z } from "zod";
import type { Approver } from "../contracts/approver.js";
import { parseInput } from "../contracts/errors.js";
import { needingPackage } from "../models/providers/import-package.js";
import type { Backend } from "./server/tasks.js";

/** How `serve` offers one workflow as an agent. */
export interface Offer {
  /** What the agent's card, which is public, says of it. */
  description?: string;
  /** The trusted context of a caller's sessions. It follows from their credential, and never from what they send. */
  context?(caller: Approver): unknown;
}

const Offers = z.record(
  z.string(),
  z.strictObject({
    description: z.string().optional(),
    context: z
      .custom<Offer["context"]>((value) => typeof value === "function", "expected a function")
      .optional(),
  }),
);

/** Gives a function that serves the workflows which the flag and the config name. If they name none, the SDK is not loaded. */
export async function offerAgents(named: readonly string[] = [], configured: unknown = {}) {
  const offers: Record<string, Offer> = {
    ...Object.fromEntries(named.map((name) => [name, {}])),
    ...parseInput(Offers, configured, "The config's a2a"),
  };
  if (Object.keys(offers).length === 0) return undefined;
  const { serveAgents } = await needingPackage("@a2a-js/sdk", "A2A", import("./server/routes.js"));
  return (backend: Backend) => serveAgents(offers, backend);
}
