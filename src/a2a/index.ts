export type { Offer } from "./offers.js";
export { type RemoteAgentOptions, remoteAgent } from "./remote-agent.js";
