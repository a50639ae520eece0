import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { sessionOf } from "../fixtures/team.js";

export const role = (run, more = {}) => ({ purpose: "Take a step.", run, ...more });
export const team = (roles, more = {}) => defineWorkflow({ name: "desk", roles, ...more });
export const fine = () => ({ result: "fine" });

/** A role that returns the wrong type of result until `isMended` says otherwise. */
export const sloppy = (isMended) =>
  role((envelope) => ({ result: isMended(envelope) ? 1 : "one" }), { returns: z.number() });

/** A started session on the real graph, with the questions that it first waits on, and a way to its ledger. */
export async function started(workflow, options = {}, context = {}) {
  const session = sessionOf(workflow, options);
  const { pending } = await session.start(undefined, context);
  return { ...session, pending, ledger: () => session.storage.ledger.read("s1") };
}

export const calling = (name, args) => ({ calls: [{ name, args }] });

/** A stand-in's rules under which roles give these answers in turn, a string being plain text, and intake finds nothing. */
export function answering(...answers) {
  return ({ output }) => {
    if (output === "findings") return { output: { facts: [] } };
    const answer = answers.shift();
    return typeof answer === "string" ? { text: answer } : answer;
  };
}
