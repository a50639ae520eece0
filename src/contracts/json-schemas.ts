import { z } from "zod";
import { Artifact } from "./artifact.js";
import { Decision } from "./decision.js";
import { Ack, Authority, Envelope } from "./envelope.js";
import { Escalation } from "./escalation.js";
import { Fact } from "./fact.js";
import { LedgerEvent } from "./ledger-event.js";
import { ReturnPacket } from "./return-packet.js";

const CONTRACTS = {
  Fact,
  Artifact,
  Envelope,
  Authority,
  Ack,
  ReturnPacket,
  Escalation,
  Decision,
  LedgerEvent,
};

/** The contracts as JSON Schema, for receivers in other languages. Each describes what Baton accepts. */
export function jsonSchemas(): Record<keyof typeof CONTRACTS, object> {
  const entries = Object.entries(CONTRACTS).map(([name, schema]) => [
    name,
    { title: name, ...z.toJSONSchema(schema, { io: "input" }) },
  ]);
  return Object.fromEntries(entries);
}
