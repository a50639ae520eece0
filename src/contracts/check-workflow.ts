import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { z } from "zod";
import { Risk } from "./effect.js";
import { describeIssues, InputError, messageOf } from "./errors.js";
import { covers } from "./fact.js";
import { isObject } from "./json.js";
import { RESERVED_CHANNELS } from "./session.js";
import { Duration, milliseconds } from "./time.js";
import { hintsOf } from "./tool-hints.js";
import type { EffectDefinition, FactDefinition, Role, Workflow } from "./workflow.js";

/** Names end up in graphs and URLs, and this is what both take. */
const NAME = /^[A-Za-z][\w-]{0,63}$/;
const NAME_RULE = "must start with a letter, and hold at most 64 letters, digits, _ or -";
/** Someone else may have named a tool or an effect. A model is offered it under a name that providers take. */
const TOOL_NAME = /^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u;
const TOOL_NAME_RULE = "must be one line of at most 200 visible characters";

const NODES = ["intake", "controller", "review", "human", "execute", "reply"];
const RESERVED_FOR_ROLES = [...NODES, "staff", ...RESERVED_CHANNELS];
const RESERVED_FOR_TOOLS = ["return_packet", "open_artifact"];

const count = z.int().positive();
/** A timer of Node's that is set for longer than about 24 days fires at once. */
const Timer = Duration.refine((time) => milliseconds(time) <= milliseconds("24d"), "must be 24d or less");
const Numbers = z.object({
  version: count,
  limits: z.strictObject({
    hops: count,
    attempts: count,
    tokens: count,
    toolRounds: count,
    ackWithin: Duration,
    returnWithin: Timer,
    callWithin: Timer,
    decideWithin: Duration.optional(),
    controllerBudget: count,
  }),
});

/** Throws one `InputError` that lists every fault of a definition. */
export function checkWorkflow(workflow: Workflow): void {
  const at = (place: string, faults: Iterable<string>) => [...faults].map((fault) => `${place}: ${fault}`);
  const faults = [
    ...workflowFaults(workflow),
    ...[...workflow.facts].flatMap(([key, fact]) => at(`fact ${key}`, factFaults(key, fact))),
    ...[...workflow.roles].flatMap(([name, role]) => at(`role ${name}`, roleFaults(role, workflow))),
    ...[...workflow.effects].flatMap(([name, effect]) =>
      at(`effect ${name}`, effectFaults(effect, workflow)),
    ),
  ];
  if (faults.length > 0) {
    throw new InputError(`Workflow "${workflow.name}" is not valid:\n- ${faults.join("\n- ")}`);
  }
}

function* workflowFaults(workflow: Workflow) {
  if (!NAME.test(workflow.name)) yield `its name ${NAME_RULE}`;
  if (workflow.roles.size === 0) yield "it needs at least one role";
  const { error } = Numbers.safeParse(workflow);
  if (error) yield describeIssues(error);
  yield* schemaFaults("context", workflow.context);
  for (const { name } of workflow.signIn?.by ?? []) {
    if (!workflow.tools.has(name)) yield `users sign in by ${name}, which is among no role's tools`;
  }
}

function* factFaults(key: string, fact: FactDefinition) {
  if (!/^\w+(\.\w+)*$/.test(key)) yield "a key is words joined by dots, such as order.status";
  if (key.startsWith("context.")) yield "keys under context. come from the workflow's `context`";
  if (!fact.from && fact.path) yield "`path` needs a tool in `from`";
  yield* currencyFaults(fact.currency);
  if (fact.ttl && !Duration.safeParse(fact.ttl).success) yield 'ttl must be like "30s", "5m", "1h" or "7d"';
  yield* schemaFaults("schema", fact.schema);
}

function* roleFaults(role: Role, workflow: Workflow) {
  if (!NAME.test(role.name)) yield `its name ${NAME_RULE}`;
  if (RESERVED_FOR_ROLES.includes(role.name)) yield "the graph uses this name itself, so choose another";
  if (!role.purpose?.trim()) yield "it needs a purpose";
  if (role.run && role.model) yield "give it `run` or `model`, not both";
  if (!count.safeParse(role.budget).success) yield "its budget must be a whole number of tokens above 0";
  if (!z.int().min(0).safeParse(role.tailBudget).success)
    yield "its tailBudget must be a whole number of tokens";
  if (!role.resumes.includes("restart")) yield '`resumes` must include "restart", which every first try uses';
  if (role.returns) yield* schemaFaults("returns", role.returns);

  const keys = [...workflow.facts.keys(), ...fieldsOf(workflow.context).map((field) => `context.${field}`)];
  for (const need of [...role.needs.required, ...role.needs.optional.filter((each) => each !== "*")]) {
    if (!keys.some((key) => covers(need, key))) yield `it needs "${need}", which is not among the facts`;
  }
  for (const other of role.needs.results) {
    if (!workflow.roles.has(other)) yield `it needs the result of "${other}", which is not a role`;
  }
  for (const draft of role.drafts) {
    // Tool results are known as t12 or h3.1, and a draft's name is its id.
    if (!NAME.test(draft) || /^t\d+$/.test(draft)) yield `draft "${draft}" ${NAME_RULE}, and not be like t12`;
  }
  for (const tool of role.tools) {
    if (!TOOL_NAME.test(tool.name ?? "")) yield `the name of tool "${tool.name}" ${TOOL_NAME_RULE}`;
    if (hintsOf(tool).writes) {
      yield `tool ${tool.name} is marked as destructive or as writing, and tools run unasked. Make it an effect, as mcpTools of baton/mcp does`;
    }
    if (RESERVED_FOR_TOOLS.includes(tool.name)) yield `the tool name ${tool.name} is reserved`;
    if (workflow.tools.get(tool.name) !== tool) yield `two different tools are named ${tool.name}`;
    // Only a model is sent a tool's schema.
    if (!role.run) yield* toolFaults(tool);
  }
  for (const effect of role.proposes) {
    if (workflow.effects.get(effect.name) !== effect) yield `two different effects are named ${effect.name}`;
  }
}

function* effectFaults(effect: EffectDefinition, workflow: Workflow) {
  if (!TOOL_NAME.test(effect.name ?? "")) yield `its name ${TOOL_NAME_RULE}`;
  if (!Risk.safeParse(effect.risk).success) yield `its risk must be one of ${Risk.options.join(", ")}`;
  if (workflow.tools.has(effect.name)) yield "a tool has the same name, and tools run unasked";
  if (effect.draft && !fieldsOf(effect.schema).includes(effect.draft)) {
    yield `its draft "${effect.draft}" must be a field of its schema, and that a z.object`;
  }
  if (effect.draft && ![...workflow.roles.values()].some((role) => role.drafts.length > 0)) {
    yield "it takes a draft, but no role has `drafts`";
  }
  yield* editableFaults(effect);
  yield* approverFaults(effect);
  yield* displayFaults(effect);
  if (isObject(effect.schema)) yield 'a JSON Schema must have `type: "object"`, and be given to defineEffect';
  else yield* schemaFaults("schema", effect.schema);
}

const TwoApprovers = z.union([z.boolean(), z.strictObject({ above: z.number().nonnegative() })]);

function* approverFaults({ twoApprovers = false, amount }: EffectDefinition) {
  if (!TwoApprovers.safeParse(twoApprovers).success)
    yield "`twoApprovers` must be true, or like { above: 500 }";
  else if (typeof twoApprovers === "object" && !amount) yield "`twoApprovers` above a sum needs an `amount`";
}

function* currencyFaults(currency: unknown) {
  if (typeof currency === "string" && !/^[A-Z]{3}$/.test(currency))
    yield '`currency` must be a code like "USD"';
}

function* displayFaults({ display = {}, currency, schema }: EffectDefinition) {
  yield* currencyFaults(currency);
  for (const [name, shown] of Object.entries(display)) {
    if (schema instanceof z.ZodObject && !fieldsOf(schema).includes(name))
      yield `\`display\` names "${name}", which is not a field of its schema`;
    if (shown?.format === "money" && !currency) yield `${name} is shown as money, which needs a \`currency\``;
  }
}

function* editableFaults({ editable = [], schema }: EffectDefinition) {
  if (!Array.isArray(editable)) yield "`editable` must be a list of its arguments' names";
  // Only a closed object says which arguments there are.
  else if (
    schema instanceof z.ZodObject &&
    (!schema.def.catchall || schema.def.catchall instanceof z.ZodNever)
  ) {
    for (const name of editable) {
      if (!fieldsOf(schema).includes(name)) yield `the editable "${name}" is not a field of its schema`;
    }
  }
}

/** Values are stored and parsed again, so a schema must describe JSON and leave it as JSON. */
function* schemaFaults(field: string, schema: z.ZodType) {
  try {
    z.toJSONSchema(schema);
  } catch (error) {
    yield `\`${field}\` must be a zod schema of plain JSON (${whereNotJson(schema, "output")}${messageOf(error)})`;
  }
}

function* toolFaults({ name, schema }: Role["tools"][number]) {
  try {
    toJsonSchema(schema);
  } catch (error) {
    yield `the schema of tool ${name} must be of plain JSON (${whereNotJson(schema, "input")}${messageOf(error)})`;
  }
}

const NOT_JSON = "date bigint map set symbol undefined void nan custom function transform".split(" ");

/** Zod says what JSON cannot hold, but not in which field. This names the fields, before a colon. */
function whereNotJson(schema: unknown, io: "input" | "output"): string {
  if (!(schema instanceof z.core.$ZodType)) return "";
  const fields = new Set<string>();
  z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, path }) {
      const { def } = zodSchema._zod;
      const { type } = def.type === "pipe" ? def.out._zod.def : def;
      const field = path.filter((_, at) => path[at - 1] === "properties").join(".");
      if (field && NOT_JSON.includes(type)) fields.add(field);
    },
  });
  return fields.size > 0 ? `${[...fields].join(", ")}: ` : "";
}

function fieldsOf(schema: z.ZodType): string[] {
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}
