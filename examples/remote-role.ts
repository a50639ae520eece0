import { defineWorkflow } from "baton";
import { remoteAgent } from "baton/a2a";

/** A front desk that leaves payouts to another team's agent, such as a Baton under `baton serve --a2a payouts`. */
export function frontDesk(url: string, token?: string) {
  return defineWorkflow({
    name: "front-desk",
    roles: {
      finance: { purpose: "Pay what the user is owed.", ...remoteAgent({ url, token }) },
    },
  });
}
