import { z } from "zod";
import { defineWorkflow } from "../../contracts/define-workflow.js";
import { type JsonObject, parseJson } from "../../contracts/json.js";
import type { Message, ToolSpec } from "../../contracts/message.js";
import type { EffectDefinition, Workflow } from "../../contracts/workflow.js";
import { wireName } from "../../models/wire/wire-spec.js";
import { artifactsIn } from "../../packets/history.js";
import { refit } from "../run/refit.js";
import { sameArguments } from "../score/same-call.js";

const neverRun = () => "not run: this is a replay";

/** A log may call a tool `orders.get` or `_search`, and a workflow may not. */
export function effectName(tool: string): string {
  return wireName(/^[A-Za-z]/.test(tool) ? tool : `tool${tool}`);
}

/** The recorded agent as a workflow: one role with its system prompt, and its tools as effects to propose. */
export function recordedAgent(history: readonly Message[], tools: readonly ToolSpec[]): Workflow {
  const effects = tools.map(
    ({ name, description, parameters }): EffectDefinition => ({
      name: effectName(name),
      description,
      schema: schemaOf(parameters),
      risk: "record_write",
      run: neverRun,
    }),
  );
  const prompts = history.filter(({ role }) => role === "system").map(({ text }) => text);
  return defineWorkflow({
    name: "replay",
    roles: {
      agent: {
        purpose: "You serve the user.",
        instructions: prompts.join("\n\n"),
        proposes: [...new Map(effects.map((effect) => [effect.name, effect])).values()],
      },
    },
  });
}

/** A schema that zod cannot read, or cannot write back, gives way to one that takes any arguments. */
function schemaOf(parameters: ToolSpec["parameters"]): z.ZodType<JsonObject> {
  try {
    const schema = z.fromJSONSchema({ type: "object", ...parameters });
    z.toJSONSchema(schema);
    return schema as z.ZodType<JsonObject>;
  } catch {
    return z.record(z.string(), z.unknown()).describe(JSON.stringify(parameters)) as z.ZodType<JsonObject>;
  }
}

/** The workflow cut off from the world: it makes one handoff, its tools answer from `history`, no effect runs. */
export function isolatedForReplay(
  workflow: Workflow,
  history: readonly Message[],
  role: string,
  goal: string,
): Workflow {
  const results = artifactsIn(history, new Date(0).toISOString());
  const cutOff = refit(workflow, {
    // Every effect waits for staff, so that the role's call is the last thing that it does.
    effect: (effect) => ({ ...effect, risk: "record_write", confirmedBy: undefined, run: neverRun }),

    tool(name, args) {
      const recorded = results.findLast(
        (result) => result.name === name && sameArguments(parseJson(result.args) ?? null, args),
      );
      if (!recorded) throw new Error("the recording holds no result for this call");
      return recorded.content;
    },
  });
  return { ...cutOff, route: ({ after }) => ({ to: after === "message" ? [{ role, goal }] : [] }) };
}
