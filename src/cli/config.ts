import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import { z } from "zod";
import { Approver } from "../contracts/approver.js";
import { describeIssues, InputError, parseInput } from "../contracts/errors.js";
import type { Workflow } from "../contracts/workflow.js";
import { loadModels, ModelsConfig } from "../models/load-models.js";
import { onExit } from "../runtime/exit-hooks.js";
import type { RuntimeOptions } from "../runtime/runtime.js";
import { importDefault } from "./import-default.js";

export const CONFIG_FILES = ["baton.config.ts", "baton.config.js"] as const;

const DefinedWorkflow = z.custom<Workflow>(
  (value) => Object(value).roles instanceof Map,
  "expected what defineWorkflow returns",
);

const Handler = z.custom<CallbackHandlerMethods>(
  (value) => typeof value === "object" && value !== null && !(value instanceof Promise),
  "expected a LangChain callback handler",
);

const Store = z.custom<RuntimeOptions["store"]>(
  (value) => typeof Object(value).batch === "function",
  "expected a LangGraph store",
);

function aFunction<Type>() {
  return z.custom<Type>((value) => typeof value === "function", "expected a function");
}

/** Nothing type-checks a config, and an approver with a mistyped `limit` would have none. So each is parsed. */
const Authenticate = aFunction<(request: Request) => unknown>().transform(
  (authenticate) => async (request: Request) => {
    const { data, error } = Approver.nullish().safeParse(await authenticate(request));
    // This is no InputError, since the fault is not that of whoever sent the request.
    if (error) {
      throw new Error(
        `The config's authenticate must return an approver or nothing: ${describeIssues(error)}`,
      );
    }
    return data ?? undefined;
  },
);

const Config = z.strictObject(
  {
    workflows: z
      .array(DefinedWorkflow)
      .superRefine((workflows, context) => {
        const names = workflows.map(({ name }) => name);
        const twice = names.find((name, index) => names.indexOf(name) < index);
        if (twice) context.addIssue(`two are named "${twice}"`);
      })
      .default([]),
    /** Whether the workflows that come with Baton can be run too. */
    examples: z.boolean().default(true),
    /** The models, by name or as LangChain's objects. */
    models: ModelsConfig.optional(),
    /** Tells `serve` who sent a request, in place of its own sign-in. */
    authenticate: Authenticate.optional(),
    /** The workflows that `serve` offers as A2A agents. It checks them itself. */
    a2a: z.unknown().optional(),
    /** Tells a helpdesk of each question, from every command that runs a session. */
    onEscalation: aFunction<RuntimeOptions["onEscalation"]>().optional(),
    /** LangChain's callback handlers, such as a tracer. */
    callbacks: z.array(Handler).optional(),
    /** LangGraph's store, for what outlasts a session. */
    store: Store.optional(),
    /** Called when a command has ended, to send the last traces and close connections. */
    onExit: aFunction<() => unknown>().optional(),
  },
  { error: ({ code }) => (code === "invalid_type" ? "expected { workflows: [...] }" : undefined) },
);

/** The config of a project that has installed Baton, if `folder` holds one. */
export async function readConfig(folder: string) {
  const [name, second] = CONFIG_FILES.filter((each) => existsSync(resolve(folder, each)));
  if (!name) return undefined;
  if (second) throw new InputError(`There are both ${name} and ${second}. Keep one.`);

  const exported = await importDefault(resolve(folder, name), name);
  const config = parseInput(Config, exported, `${name}, its default export`);
  if (config.onExit) onExit(config.onExit);
  return { file: name, ...config };
}

/** The models that the config in the working directory and the environment name between them. */
export async function configuredModels(env = process.env) {
  return loadModels((await readConfig("."))?.models, env);
}
