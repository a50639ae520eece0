import { isDeepStrictEqual } from "node:util";
import { InputError, messageOf } from "../../contracts/errors.js";
import type { Simulation, SimulationCase } from "../../contracts/simulation.js";
import { clip } from "../../packets/clip.js";
import { occurs } from "../../packets/occurs.js";
import { directCalls } from "./direct-calls.js";

/** The state in which a case's solution leaves a fresh world. */
export async function rightState(simulation: Simulation, { context, solution }: SimulationCase) {
  const world = await simulation.world();
  const workflow = simulation.workflow(world);
  const call = directCalls(workflow, context);
  for (const each of solution) {
    await call(each).catch((error) => {
      // A look-up may find nothing. But if an effect failed, an arm that did nothing would be graded right.
      if (workflow.effects.has(each.name) && !each.mayFail)
        throw new InputError(`The case's own call to ${each.name} fails: ${messageOf(error)}`);
    });
  }
  return simulation.state ? simulation.state(world) : world;
}

const TOKENS_OF_A_VALUE = 100;

/** Each place at which two states differ. */
export function stateDifferences(expected: unknown, actual: unknown, path = "The final state"): string[] {
  if (isDeepStrictEqual(expected, actual)) return [];
  const keys = [expected, actual].every((each) => each && typeof each === "object")
    ? Object.keys(Object.assign({}, expected, actual))
    : [];
  const within = keys.flatMap((key) =>
    stateDifferences(Object(expected)[key], Object(actual)[key], `${path} › ${key}`),
  );
  const show = (value: unknown) => clip(JSON.stringify(value) ?? "nothing", TOKENS_OF_A_VALUE);
  return within.length > 0 ? within : [`${path}: expected ${show(expected)}, got ${show(actual)}`];
}

/** What the user had to be told and was not. Case does not count, "1,250.50" is "1250.5", and "4.5" is not "4". */
export function untold(told: readonly string[] = [], replies: readonly string[]): string[] {
  const plain = (text: string) =>
    text
      .replace(/(?<=\d),(?=\d{3})|\.0+\b|(?<=\.\d*[1-9])0+\b/g, "")
      // With letters in place of its point, a decimal is one word, and neither half matches by itself.
      .replace(/(?<=\d)\.(?=\d)/g, "point");
  const said = plain(replies.join("\n"));
  return told
    .filter((value) => !occurs(plain(value), said))
    .map((value) => `The user was not told "${value}".`);
}
