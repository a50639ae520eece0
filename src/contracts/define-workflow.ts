import { z } from "zod";
import { checkWorkflow } from "./check-workflow.js";
import { InputError } from "./errors.js";
import { fromJsonSchema, isJsonSchema, type JsonSchema } from "./from-json-schema.js";
import type { JsonObject } from "./json.js";
import { misspellingsIn } from "./misspellings.js";
import type { Phrases } from "./phrases.js";
import type { Proposal } from "./return-packet.js";
import type { SignIn } from "./sign-in.js";
import type { StandInRules } from "./stand-in.js";
import type {
  DefinedEffect,
  Disagreement,
  EffectDefinition,
  FactDefinition,
  Limits,
  Role,
  RoleDefinition,
  Route,
  RouteView,
  Workflow,
} from "./workflow.js";

type Wildcards<Key extends string> = Key extends `${infer Head}.${infer Rest}`
  ? `${Head}.*` | `${Head}.${Wildcards<Rest>}`
  : never;

/** A key of the vocabulary or of the caller's context, or a pattern that covers some. */
type Need<Key extends string> = Key | Wildcards<Key> | "*";

export interface WorkflowDefinition<Key extends string, Context, Results> {
  name: string;
  /** Raise it when roles, facts or effects change. Approvals under an older version no longer hold. */
  version?: number;
  /** What the caller vouches for. Each field is a confirmed fact, `context.<field>`. */
  context?: z.ZodType<Context>;
  /** Lets a tool establish fields of the context, for a user whom the caller does not know. */
  signIn?: SignIn<NoInfer<Context>>;
  policy?: { version: string; rules: readonly string[] };
  facts?: Record<Key, FactDefinition>;
  roles: {
    [Name in keyof Results]: RoleDefinition<
      Results[Name],
      NoInfer<Context>,
      NoInfer<Results>,
      NoInfer<Need<Key | `context.${keyof Context & string}`>>,
      NoInfer<keyof Results & string>
    >;
  };
  /** Chooses what comes next where code can tell. Where it returns nothing, a model chooses. */
  route?(view: RouteView<NoInfer<Results>>): Route<NoInfer<keyof Results & string>> | undefined;
  /** Returns how parallel branches' results disagree, or nothing. `given` holds the results that they worked from. */
  conflict?(
    results: Partial<NoInfer<Results>>,
    given: Partial<NoInfer<Results>>,
  ): string | Disagreement<NoInfer<keyof Results & string>> | undefined;
  limits?: Partial<Limits>;
  /** Replaces what Baton's own code says to users, which is English or Chinese. */
  phrases?: Partial<Phrases>;
  /** Answers in place of a language model when none is set. */
  standIn?: StandInRules;
}

interface NamedArguments<Args> {
  draft?: keyof Args;
  editable?: readonly (keyof Args)[];
  madeUp?: readonly (keyof Args)[];
}

export const DEFAULT_BUDGET = 800;
export const DEFAULT_TAIL_BUDGET = 6000;

const DEFAULT_LIMITS: Limits = {
  hops: 20,
  attempts: 3,
  tokens: 200_000,
  toolRounds: 8,
  ackWithin: "5m",
  returnWithin: "1h",
  callWithin: "5m",
  controllerBudget: 1200,
};

/** Fills in the defaults, and throws an `InputError` for whatever the types could not catch. */
export function defineWorkflow<Results, Key extends string = never, Context = Record<never, never>>(
  typed: WorkflowDefinition<Key, Context, Results>,
): Workflow {
  // The type parameters have done their work at the call. From here on, values are checked by their schemas.
  const definition = typed as unknown as WorkflowDefinition<string, JsonObject, JsonObject>;
  const names = Object.keys(definition.roles);
  const roles = Object.entries(definition.roles).map(([name, role]) =>
    withDefaults(name, role as RoleDefinition, names),
  );
  const workflow: Workflow = {
    ...definition,
    version: definition.version ?? 1,
    context: refusingUnknownKeys(definition.context ?? z.object({})),
    policy: definition.policy ?? { version: "1", rules: [] },
    facts: new Map(Object.entries(definition.facts ?? {})),
    roles: byName(roles),
    tools: byName(roles.flatMap((role) => role.tools)),
    effects: byName(roles.flatMap((role) => role.proposes)),
    limits: { ...DEFAULT_LIMITS, ...definition.limits },
  };
  for (const slip of misspellingsIn(definition)) process.emitWarning(`Workflow "${workflow.name}": ${slip}`);
  checkWorkflow(workflow);
  checkContexts(workflow, definition.context);
  return workflow;
}

/** Types an effect's functions from its schemas. With a JSON Schema in place of zod's, they get plain JSON. */
export function defineEffect<
  Args extends object = JsonObject,
  Context = JsonObject,
  Schema extends z.ZodType = z.ZodType,
>(
  effect: Omit<EffectDefinition<Args, Context>, "schema"> & {
    schema: (z.ZodType<Args> & Schema) | JsonSchema;
  } & NoInfer<NamedArguments<Args>>,
): DefinedEffect<z.input<Schema>> {
  const { schema } = effect;
  return (isJsonSchema(schema)
    ? { ...effect, schema: fromJsonSchema(schema) }
    : effect) as unknown as EffectDefinition;
}

/** An item for a return packet's `effects`. The approver reads the `reason`. */
export function proposalFor<Args>(effect: DefinedEffect<Args>, args: NoInfer<Args>, reason = ""): Proposal {
  return { name: effect.name, args: args as JsonObject, reason };
}

/** Of the `effects` that a check or `route` is given, those of one definition. Review has checked their `args`. */
export function effectsOf<Args, Item extends Pick<Proposal, "name" | "args">>(
  effect: DefinedEffect<Args>,
  effects: readonly Item[],
): (Omit<Item, "args"> & { args: Args })[] {
  return effects.filter((each): each is Item & { args: Args } => each.name === effect.name);
}

/** An effect's functions are typed by its `context`, which is true only if that is the schema that was enforced. */
function checkContexts({ name, effects }: Workflow, context: z.ZodType | undefined): void {
  const stray = [...effects.values()].find((effect) => effect.context && effect.context !== context);
  if (!stray) return;
  throw new InputError(
    `Workflow "${name}" and its effect ${stray.name} differ in \`context\`. Give both the same schema object.`,
  );
}

function withDefaults(name: string, role: RoleDefinition, names: readonly string[]): Role {
  const {
    required = [],
    optional = ["*"],
    results = names.filter((other) => other !== name),
  } = role.needs ?? {};
  return {
    ...role,
    name,
    instructions: role.instructions ?? "",
    run: withResultsInKit(role),
    needs: { required, optional, results },
    tools: role.tools ?? [],
    proposes: role.proposes ?? [],
    drafts: role.drafts ?? [],
    doneWhen: role.doneWhen ?? [],
    checks: role.checks ?? [],
    resumes: role.resumes ?? ["restart", "continue"],
    budget: role.budget ?? DEFAULT_BUDGET,
    tailBudget: role.tailBudget ?? DEFAULT_TAIL_BUDGET,
    readsAttachments: role.readsAttachments ?? true,
  };
}

function withResultsInKit(role: RoleDefinition): Role["run"] {
  const { run } = role;
  if (typeof run !== "function") return run;
  return (envelope, kit) => run.call(role, envelope, { ...kit, results: envelope.results });
}

/** A mistyped `customerID` must not pass for a caller who is not signed in. */
function refusingUnknownKeys(schema: z.ZodType): z.ZodType {
  return schema instanceof z.ZodObject && !schema.def.catchall ? schema.strict() : schema;
}

function byName<T extends { name: string }>(items: readonly T[]): Map<string, T> {
  return new Map(items.map((item) => [item.name, item]));
}
