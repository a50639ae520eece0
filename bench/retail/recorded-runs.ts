import { isDeepStrictEqual } from "node:util";
import type { Simulation, Workflow } from "baton";
import { z } from "zod";
import { placing, readFile } from "./read-file.js";
import { type Customer, type Shop, toCents } from "./shop.js";

const Call = z.object({ function: z.object({ name: z.string(), arguments: z.string() }) });
const Run = z.object({
  id: z.string(),
  messages: z.array(z.object({ content: z.string().nullish(), tool_calls: z.array(Call).nullish() })),
});

/** Makes every call of some recorded runs, in OpenAI's form, and names those that get another result here. */
export async function checkRecordedRuns(simulation: Simulation<Shop>, file: string) {
  const runs = readFile(file, (text) =>
    text
      .split(/\r\n?|\n/)
      .flatMap((line, index) =>
        line.trim() ? placing(`${file}, line ${index + 1}`, () => Run.parse(JSON.parse(line))) : [],
      ),
  );
  const differing: string[] = [];
  let calls = 0;
  for (const { id, messages } of runs) {
    const workflow = simulation.workflow(await simulation.world());
    const customer: Customer = {};
    for (const [at, { tool_calls }] of messages.entries()) {
      for (const [nth, { function: call }] of (tool_calls ?? []).entries()) {
        const result = await resultOf(workflow, call, customer).catch((error) => `Error: ${error.message}`);
        calls += 1;
        if (!isDeepStrictEqual(parsed(result), parsed(messages[at + 1 + nth]?.content ?? "")))
          differing.push(`${id}: ${call.name} ${call.arguments}`);
      }
    }
  }
  return { calls, differing };
}

async function resultOf(
  { tools, effects, signIn }: Workflow,
  { name, arguments: args }: { name: string; arguments: string },
  context: Customer,
): Promise<string> {
  const effect = effects.get(name);
  if (effect) {
    const result = await effect.run(JSON.parse(args), { context, sessionId: "", idempotencyKey: "" });
    return typeof result === "string" ? result : JSON.stringify(result);
  }
  const result = await tools.get(name)?.invoke(JSON.parse(args), { context });
  if (signIn?.by.some((tool) => tool.name === name)) Object.assign(context, signIn.as(result));
  return result;
}

/** Results are compared as values, and amounts to the cent. */
function parsed(result: string): unknown {
  return result.startsWith("{")
    ? JSON.parse(result, (_, value) => (typeof value === "number" ? toCents(value) : value))
    : result;
}
