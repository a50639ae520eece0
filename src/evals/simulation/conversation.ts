import { messageOf } from "../../contracts/errors.js";
import { type JsonObject, textOf } from "../../contracts/json.js";
import type { Simulation, SimulationCase } from "../../contracts/simulation.js";
import type { Workflow } from "../../contracts/workflow.js";
import { clip } from "../../packets/clip.js";
import type { Outcome } from "../cases/case.js";
import { refit } from "../run/refit.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { batonAssistant, graphAssistant } from "./assistants.js";
import { rightState, stateDifferences, untold } from "./grade.js";
import { simulatedUser } from "./user.js";

const MOST_USER_TURNS = 30;
const TOKENS_OF_A_RESULT = 150;

/** One trial of a simulation: the user and the arm talk until one of them stops, and the world is then graded. */
export async function playConversation(
  simulation: Simulation,
  given: SimulationCase,
  trial: Trial,
): Promise<Outcome> {
  const expected = await rightState(simulation, given);
  const world = await simulation.world();
  const transcript: string[] = [];
  const workflow = transcribed(simulation.workflow(world), transcript);

  const { context } = given;
  const { graph } = trial.arm;
  const instructions = simulation.agentInstructions;
  const assistant = graph
    ? await graphAssistant(graph, trial.modelFor("agent", workflow), workflow, { context, instructions })
    : batonAssistant(trial, workflow, context);
  const user = simulatedUser(trial.modelFor("user", workflow), given);

  const replies: string[] = [];
  let ending: string | undefined;
  while (!ending) {
    const { text, leaves } = await user(replies.at(-1));
    if (!text) break;
    transcript.push(`user: ${text}`);
    const { reply, stuck } = await assistant(text);
    transcript.push(`assistant: ${reply}`);
    replies.push(reply);
    if (replies.length >= MOST_USER_TURNS) ending = `It was stopped after ${MOST_USER_TURNS} turns.`;
    ending ??= stuck;
    if (leaves || trial.outages.size > 0) break;
  }

  const state = simulation.state ? await simulation.state(world) : world;
  const faults = [...stateDifferences(expected, state), ...untold(given.told, replies)];
  const packets = eventsOf(trial, "handoff.sent").filter(({ payload }) => !payload.envelope.continues);
  return {
    history: transcript.join("\n"),
    context: packets
      .map(({ payload: { envelope } }) => `To ${envelope.handoffTo}: ${envelope.goal}\n${envelope.context}`)
      .join("\n\n"),
    missing: null,
    grade: faults.length === 0 ? "right" : "wrong",
    differences: faults.length > 0 && ending ? [...faults, ending] : faults,
    needed: given.solution.filter(({ name }) => workflow.effects.has(name)),
    userTurns: replies.length,
  };
}

/** The workflow, with each call to a tool or an effect written to `transcript`. */
function transcribed(workflow: Workflow, transcript: string[]): Workflow {
  async function noted(name: string, args: JsonObject, run: () => unknown) {
    const note = (result: string) =>
      transcript.push(`  ${name} ${JSON.stringify(args)} → ${clip(result, TOKENS_OF_A_RESULT)}`);
    try {
      const result = await run();
      note(textOf(result));
      return result;
    } catch (error) {
      note(`Error: ${messageOf(error)}`);
      throw error;
    }
  }
  return refit(workflow, {
    tool: noted,
    effect: (effect) => ({
      ...effect,
      run: (args, call) => noted(effect.name, args, () => effect.run(args, call)),
    }),
  });
}
