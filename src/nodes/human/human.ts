import { interrupt } from "@langchain/langgraph";
import { Resume } from "../../contracts/decision.js";
import type { Step } from "../step.js";
import { applyDecision } from "./apply-decision.js";
import { faultIn } from "./fault-in.js";

/** Pauses on all that is pending, and takes one decision or one message. */
export function human(step: Step): "intake" | "controller" | "execute" {
  const { session, workflow } = step;
  // A resume value is replayed for ever, so throwing on a bad one would wedge the session. A schema refuses it.
  const responseSchema = Resume.superRefine((resume, context) => {
    const fault = resume.type === "message" ? undefined : faultIn(resume, session, workflow);
    if (fault) context.addIssue(fault);
  });
  const resume: Resume = interrupt({ pending: session.pending }, { responseSchema });

  if (resume.type !== "message") return applyDecision(step, resume);
  session.messages.push({ role: "user", text: resume.text });
  return "intake";
}
