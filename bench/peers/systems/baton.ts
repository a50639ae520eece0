import { z } from "zod";
import { partsOf } from "../../../src/graph/options.js";
import { type State, toSession } from "../../../src/graph/state.js";
import { createGraph, defineWorkflow, type RouteView, Runtime } from "../../../src/index.js";
import type { Storage } from "../../../src/runtime/storage/storage.js";
import { lastSaid, nextBatch, type Prompt, ScriptedModel, specialistScript } from "../scripted-model.js";
import { SPECIALISTS, type Workload } from "../workload.js";
import type { Built } from "./system.js";

export interface Variant {
  routesByCode?: boolean;
  budgets?: { role: number; controller: number };
}

/** Baton with its own prompts and defaults. Only a turn's limit on handoffs is raised, so that it can be so long. */
export function baton(workload: Workload, prompts: Prompt[], storage: Storage, variant: Variant = {}): Built {
  const { routesByCode, budgets } = variant;
  const { lookUp, batches, opening } = workload;
  const roles = SPECIALISTS.map(
    ({ name, ...role }) => [name, { ...role, tools: [lookUp], budget: budgets?.role }] as const,
  );
  const workflow = defineWorkflow({
    name: "bench",
    facts: {
      "customer.account": { schema: z.string(), about: "The customer's account number" },
      "batch.recall": { schema: z.string(), from: lookUp, subject: "batchId" },
    },
    roles: Object.fromEntries(roles),
    limits: { hops: batches.length, ...(budgets && { controllerBudget: budgets.controller }) },
    route: routesByCode ? routeByCode(workload) : undefined,
  });

  const models = {
    intake: new ScriptedModel("intake", prompts, (messages) => {
      const quote = lastSaid(messages, /My account number is \S+\./g);
      const facts = quote ? [{ key: "customer.account", value: quote.match(/AC-\d+/)?.[0], quote }] : [];
      return { name: "findings", args: { facts } };
    }),
    controller: new ScriptedModel("controller", prompts, (messages) => {
      const next = nextBatch(workload, messages);
      const handoffs = next ? [{ role: next.specialist, goal: next.task }] : [];
      return {
        name: "route",
        args: { why: "It is next.", handoffs, reply: next ? null : "All are checked." },
      };
    }),
    default: new ScriptedModel(
      "specialist",
      prompts,
      specialistScript(workload, (summary) => ({
        name: "return_packet",
        args: { outcome: "done", summary },
      })),
    ),
  };

  const runtime = new Runtime({ workflows: [workflow], storage, models });
  const graph = createGraph(workflow, storage);
  return {
    run: (sessionId) => runtime.start(workflow.name, { sessionId, messages: opening }),
    load: async (thread_id) =>
      toSession(
        (await graph.getState({ configurable: { thread_id } })).values as State,
        partsOf(workflow, storage),
      ),
  };
}

/** Serves one session, whose returns it counts. */
function routeByCode({ batches }: Workload) {
  let done = 0;
  return ({ after }: RouteView<unknown>) => {
    done = after === "return" ? done + 1 : 0;
    const next = batches[done];
    return next
      ? { to: [{ role: next.specialist, goal: next.task }] }
      : { to: [], reply: "All are checked." };
  };
}
