import { InputError, parseInput } from "../../contracts/errors.js";
import type { Fact } from "../../contracts/fact.js";
import { JsonObject } from "../../contracts/json.js";
import { newTurn } from "../../contracts/session.js";
import { currentFacts, type Observation } from "../../packets/facts.js";
import { artifactsIn, renderHistory } from "../../packets/history.js";
import { countTokens } from "../../packets/tokens.js";
import { missingFacts } from "../specialist/acknowledge.js";
import type { Step } from "../step.js";
import { readByModel } from "./read-by-model.js";

/** Turns the messages that are new into artifacts and facts. No other node shows history to a model. */
export async function intake(step: Step): Promise<"controller"> {
  const { messages, progress } = step.session;
  const fresh = messages.slice(progress.readByCode);
  if (fresh.length === 0 && progress.readByModel === messages.length) {
    throw new InputError("There is no new message to answer. Pass one in `messages`.");
  }
  if (fresh.length > 0) startTurn(step);

  const artifacts = artifactsIn(messages, step.now(), progress.readByCode);
  const byCode = [...readContext(step), ...step.keep(artifacts)];
  progress.readByCode = messages.length;
  progress.historyTokens += countTokens(renderHistory(fresh));

  const { facts, usage, failure } = await readByModel(step);
  step.record("intake.read", {
    messages: fresh.length,
    artifacts: artifacts.length,
    facts: [...byCode, ...facts],
    usage,
    failure,
  });
  if (fresh.length > 0) returnToAskers(step);
  return "controller";
}

function startTurn(step: Step): void {
  const { session, workflow } = step;
  session.open = [];
  session.result = {};
  session.turn = {
    ...newTurn(session.turn.number + 1),
    askedBefore: session.turn.asked,
    overlooks: session.pending.map((escalation) => escalation.id),
  };
  step.record("turn.started", {
    turn: session.turn.number,
    workflow: workflow.name,
    workflowVersion: workflow.version,
  });
}

/** The caller's context under the workflow's schema, with its defaults. */
export function trustedContext({ workflow, session }: Step): JsonObject {
  return JsonObject.parse(parseInput(workflow.context, session.context, `The context of ${workflow.name}`));
}

function readContext(step: Step): Fact[] {
  return step.learn(
    Object.entries(trustedContext(step)).map(
      ([field, value]): Observation => ({
        key: `context.${field}`,
        subject: null,
        value,
        standing: "confirmed",
        source: { kind: "context", id: "caller", path: field },
        observedAt: step.now(),
        expiresAt: null,
      }),
    ),
  );
}

/** An answer goes straight back to the role that asked. If a required fact is still lacking, it was no answer. */
function returnToAskers(step: Step): void {
  const { turn, facts } = step.session;
  const known = currentFacts(facts, step.now());
  for (const { assignment } of turn.askedBefore) {
    const role = step.workflow.roles.get(assignment.role);
    if (!role || missingFacts(role, known).length > 0) continue;
    turn.queue.push({ ...assignment, why: "The user has answered.", trigger: "supplement", attempt: 1 });
  }
}
