import { z } from "zod";
import type { Envelope } from "../contracts/envelope.js";
import { parseInput } from "../contracts/errors.js";
import type { RoleReturn } from "../contracts/return-packet.js";
import { Duration } from "../contracts/time.js";
import type { RoleKit } from "../contracts/workflow.js";
import { needingPackage } from "../models/providers/import-package.js";

const Remote = z.strictObject({
  /** The agent's address. Its card is `.well-known/agent-card.json` under it. */
  url: z
    .url({ protocol: /^https?$/, error: "expected an address such as https://agent.example.com" })
    .transform((text) => new URL(text))
    .refine(({ username, password }) => !username && !password, "give a credential as `token`, not here"),
  /** Sent as `Authorization: Bearer TOKEN`, to that address's origin alone. */
  token: z
    .string()
    .trim()
    .regex(/^[\x21-\x7e]*$/, "use ASCII characters and no spaces")
    .optional(),
  /** How long the handoff stays open while the agent waits for its own staff. Default: not at all. */
  waitForStaff: Duration.default("0s"),
});
export type Remote = z.output<typeof Remote>;
export type RemoteAgentOptions = z.input<typeof Remote>;

/** Spread this into a role's definition, and an A2A agent does that role's work. See docs/a2a.md. */
export function remoteAgent(options: RemoteAgentOptions) {
  const remote = parseInput(Remote, options, "remoteAgent");
  const load = () => needingPackage("@a2a-js/sdk", "A2A", import("./client/delegate.js"));
  return {
    // The result's type is left to the role's `returns`, against which review checks it.
    run: async (envelope: Envelope, { signal }: Pick<RoleKit, "signal">) =>
      (await (await load()).delegate(remote, envelope, signal)) as RoleReturn<never>,
    onCancel: async (envelope: Envelope) => (await load()).cancel(remote, envelope),
  };
}
