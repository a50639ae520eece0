import { z } from "zod";

export const Cause = z.enum([
  "wrong_delegation",
  "missing_fact",
  "broken_contract",
  "unclear_escalation",
  "tool_or_model",
  "precondition",
  "workflow_error",
  "unknown",
]);
export type Cause = z.infer<typeof Cause>;

export const CAUSE_LABELS: Record<Cause, string> = {
  wrong_delegation: "Wrong delegation",
  missing_fact: "Packet lacked a fact",
  broken_contract: "Return broke its contract",
  unclear_escalation: "Unclear escalation",
  tool_or_model: "Tool or model failure",
  precondition: "Precondition failed",
  workflow_error: "Error in a role or in routing",
  unknown: "Unknown",
};
