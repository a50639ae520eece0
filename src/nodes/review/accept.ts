import { type Artifact, nextVersion } from "../../contracts/artifact.js";
import { digest } from "../../contracts/digest.js";
import { Json } from "../../contracts/json.js";
import { reportsOfTurn } from "../../contracts/session.js";
import { ground } from "../../packets/ground.js";
import type { Step } from "../step.js";
import type { Returned } from "./returned.js";

/** Takes a return that has passed into the session. Returns the drafts that it made. */
export function accept(step: Step, returned: Returned): Artifact[] {
  const { session } = step;
  const { turn } = session;
  const { role, packet, envelope } = returned;
  const { handoffId, goal } = envelope;
  learnFindings(step, returned);

  const drafts = packet.drafts.flatMap(({ name, content }) => {
    const draft = nextVersion(session, { name, content, author: role.name, observedAt: step.now() });
    step.keep(draft ? [draft] : []);
    return draft ?? [];
  });
  if (packet.reply) turn.replies.push({ handoffId, text: packet.reply });

  const result = role.returns ? Json.parse(role.returns.parse(packet.result)) : packet.result;
  // Wording is left out, since a model that repeats itself seldom uses the same words.
  const fingerprint = digest([
    role.name,
    result,
    packet.drafts,
    packet.effects.map(({ name, args }) => [name, args]),
    packet.facts.map(({ key, value }) => [key, value]),
    returned.toolResults.map(({ hash }) => hash),
  ]).slice(0, 16);
  if (reportsOfTurn(session).some((report) => report.fingerprint === fingerprint)) turn.spent.repeats += 1;

  const { summary, risks, next } = packet;
  const report = { handoffId, turn: turn.number, role: role.name, goal, declined: false, summary, result };
  session.reports.push({ ...report, risks, next, fingerprint });
  return drafts;
}

export function learnFindings(step: Step, returned: Returned): void {
  const evidence = { messages: step.session.messages, artifacts: returned.readable };
  returned.findings = returned.packet.facts.flatMap((finding) => {
    const definition = step.workflow.facts.get(finding.key);
    return (definition && ground(finding, definition, evidence, returned.role.name, step.now())) ?? [];
  });
  returned.facts.push(...step.learn(returned.findings));
}
