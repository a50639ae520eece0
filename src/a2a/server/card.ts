import { A2A_PROTOCOL_VERSION, AgentCard } from "@a2a-js/sdk";
import type { Workflow } from "../../contracts/workflow.js";
import type { Offer } from "../offers.js";
import { HANDOFF_EXTENSION } from "../wire.js";

/** Anyone may read a card, so it says nothing of the workflow's roles, tools or policy. */
export function cardOf({ name, version }: Workflow, offer: Offer, url: string): AgentCard {
  const { description = `The ${name} workflow.` } = offer;
  const modes = ["text/plain", "application/json"];
  return AgentCard.fromJSON({
    name,
    description,
    version: String(version),
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: A2A_PROTOCOL_VERSION }],
    capabilities: {
      streaming: false,
      pushNotifications: false,
      extensions: [
        { uri: HANDOFF_EXTENSION, description: "Baton's envelope, ack and return packet, as data." },
      ],
    },
    securitySchemes: { token: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
    securityRequirements: [{ schemes: { token: { list: [] } } }],
    defaultInputModes: modes,
    defaultOutputModes: modes,
    skills: [{ id: name, name, description, tags: [name] }],
  });
}
