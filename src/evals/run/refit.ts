import { DynamicStructuredTool, type StructuredToolInterface } from "@langchain/core/tools";
import { JsonObject } from "../../contracts/json.js";
import type { EffectDefinition, Role, Workflow } from "../../contracts/workflow.js";

interface Changes {
  /** Answers a call in the tool's place. `real` makes the call after all. */
  tool?(name: string, args: JsonObject, real: () => Promise<unknown>): unknown;
  effect?(effect: EffectDefinition): EffectDefinition;
  role?(role: Role): Role;
}

/** A copy of a workflow with parts changed, wherever its roles and facts refer to them. */
export function refit(workflow: Workflow, changes: Changes): Workflow {
  const tools = mapValues(workflow.tools, (each) => intercepted(each, changes.tool));
  const effects = mapValues(workflow.effects, (each) => changes.effect?.(each) ?? each);
  return {
    ...workflow,
    tools,
    effects,
    facts: mapValues(workflow.facts, (fact) => ({
      ...fact,
      from: fact.from && (tools.get(fact.from.name) ?? fact.from),
    })),
    roles: mapValues(workflow.roles, (role) => ({
      ...(changes.role?.(role) ?? role),
      tools: role.tools.flatMap(({ name }) => tools.get(name) ?? []),
      proposes: role.proposes.flatMap(({ name }) => effects.get(name) ?? []),
    })),
  };
}

function intercepted(real: StructuredToolInterface, answer: Changes["tool"]): StructuredToolInterface {
  if (!answer) return real;
  const { name, description, schema } = real;
  // `tool()` would listen to the run's signal a second time, and parallel roles then draw a warning from Node.
  return new DynamicStructuredTool({
    name,
    description,
    schema,
    func: async (args, _, config) => answer(name, JsonObject.parse(args), () => real.invoke(args, config)),
  });
}

function mapValues<Value>(map: ReadonlyMap<string, Value>, change: (value: Value) => Value) {
  return new Map([...map].map(([key, value]) => [key, change(value)]));
}
