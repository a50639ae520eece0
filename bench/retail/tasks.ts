import { join } from "node:path";
import { defineSimulation, type SimulationCase } from "baton";
import { z } from "zod";
import { readFile } from "./read-file.js";
import { entryOf, type Shop } from "./shop.js";
import { retailWorkflow } from "./workflow.js";

const Task = z.object({
  id: z.string(),
  user_scenario: z.object({
    instructions: z.object({
      reason_for_call: z.string(),
      task_instructions: z.string().nullish(),
      known_info: z.string().nullish(),
      unknown_info: z.string().nullish(),
    }),
  }),
  evaluation_criteria: z.object({
    actions: z.array(z.object({ name: z.string(), arguments: z.record(z.string(), z.json()) })),
    communicate_info: z.array(z.string()).nullish(),
  }),
});
type Task = z.infer<typeof Task>;

/** tau2-bench's retail domain, from a folder that holds its `db.json`, `policy.md` and `tasks.json`. */
export function retailSimulation(folder: string) {
  const table = z.record(z.string(), z.looseObject({}));
  const Tables = z.object({ products: table, users: table, orders: table });
  const shop = readFile(join(folder, "db.json"), (text) => Tables.parse(JSON.parse(text)) as unknown as Shop);
  const policy = readFile(join(folder, "policy.md"), (text) => text);
  const tasks = readFile(join(folder, "tasks.json"), (text) => z.array(Task).parse(JSON.parse(text)));
  const changeable = JSON.stringify({ users: shop.users, orders: shop.orders });

  return defineSimulation({
    about:
      "The retail domain of tau2-bench (Sierra Research, MIT), graded by the final records and by what the customer had to be told.",
    world: (): Shop => ({ products: shop.products, ...JSON.parse(changeable) }),
    workflow: (copy) => retailWorkflow(copy, policy),
    agentInstructions: policy,
    cases: tasks.map((task) => caseOf(task, shop)),
  });
}

function caseOf(
  { id, user_scenario: { instructions }, evaluation_criteria }: Task,
  shop: Shop,
): SimulationCase {
  // The benchmark lists some writes that the shop refuses, and those leave the records as they are.
  const actions = evaluation_criteria.actions.map(({ name, arguments: args }) => ({
    name,
    args,
    mayFail: true,
  }));
  // Many tasks list only the writes. Here the customer has to sign in before them.
  const userIds = actions.map(
    ({ args }) => args.user_id ?? entryOf(shop.orders, String(args.order_id))?.user_id,
  );
  const user = entryOf(shop.users, String(userIds.findLast(Boolean)));
  const signIn = user ? [{ name: "find_user_id_by_email", args: { email: user.email } }] : [];
  const joined = (...parts: (string | null | undefined)[]) => parts.filter(Boolean).join("\n");
  return {
    id,
    group: user?.user_id,
    goal: joined(instructions.reason_for_call, instructions.task_instructions),
    knows: joined(instructions.known_info, instructions.unknown_info),
    solution: [...signIn, ...actions],
    told: evaluation_criteria.communicate_info ?? [],
  };
}
