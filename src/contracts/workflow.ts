import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { RunnableInterface } from "@langchain/core/runnables";
import type { StructuredToolInterface } from "@langchain/core/tools";
import type { BaseStore } from "@langchain/langgraph";
import { z } from "zod";
import type { Decision } from "./decision.js";
import type { Effect, Risk } from "./effect.js";
import type { Envelope, ResumePolicy } from "./envelope.js";
import type { Fact } from "./fact.js";
import type { JsonObject } from "./json.js";
import type { Phrases } from "./phrases.js";
import type { ReturnPacket, RoleReturn } from "./return-packet.js";
import type { SignIn } from "./sign-in.js";
import type { StandInRules } from "./stand-in.js";
import type { Duration } from "./time.js";
import type { Turn } from "./turn.js";

type Awaitable<T> = T | Promise<T>;

export interface FactDefinition {
  schema: z.ZodType;
  /** What the fact means, for a model that is to find it. */
  about?: string;
  /** What to ask the user when a role requires the fact and nobody has given it. */
  ask?: string;
  /** The tool whose every result confirms this fact. */
  from?: StructuredToolInterface;
  /** Where the value stands in that result, as `a.b.0`. Default: the last part of the key. */
  path?: string;
  /**
   * What the fact is about, where it can hold for several things at once: with `from`, the tool's argument or
   * result field that names it. A subject has one stated value, so a newer statement replaces the older.
   */
  subject?: string;
  ttl?: Duration;
  /** What staff know it by. Default: its key, in plain words. */
  label?: string;
  /** Shows staff its value as money, such as "USD". */
  currency?: string;
}

export interface EffectCall<Context = JsonObject> {
  /** The same on every try at one approved effect. Pass it to any provider that takes one. */
  idempotencyKey: string;
  /** The caller's trusted context. */
  context: Context;
  sessionId: string;
  /** LangGraph's store, which outlasts sessions, if the host was given one. */
  store?: BaseStore;
  /** Aborted when `limits.callWithin` has passed, or the session is cancelled. Baton always gives one. */
  signal?: AbortSignal;
}

/** How staff are shown one argument of an effect. */
export interface ArgumentDisplay<Value, Args> {
  label?: string;
  /** `money` is a number of the effect's `currency`, in whole units such as dollars. */
  format?: "money" | { format(value: Value, args: Args): string }["format"];
}

export interface EffectDefinition<Args = JsonObject, Context = JsonObject> {
  name: string;
  description: string;
  schema: z.ZodType<Args>;
  /** The very schema that is its workflow's `context`. It types the context that the functions below get. */
  context?: z.ZodType<Context>;
  risk: Risk;
  /** Whether running it again with the same idempotency key is safe. Default: no. */
  idempotent?: boolean;
  /** The argument that is a draft. A role gives the draft's name, and `run` receives the approved text. */
  draft?: string;
  /** The arguments that an approver may change. No role or check sees an edit. Default: all. */
  editable?: readonly string[];
  /** The arguments that a role may make up, such as a new file's name. In others, an identifier must have a source. */
  madeUp?: readonly string[];
  /** What the approver is asked. */
  question?(args: Args): string;
  /** How much is at stake. An approver who has a limit may approve only up to it, and no `money` effect without it. */
  amount?(args: Args): number;
  /** Has two different people approve it: always, or if its `amount` is above this one or unknown. */
  twoApprovers?: boolean | { above: number };
  /** What staff call it, such as "Purchase order". Default: its name. */
  label?: string;
  /** The ISO 4217 code, such as "USD", of its `amount` and of its arguments that are money. */
  currency?: string | { currency(args: Args): string }["currency"];
  display?: { [Name in keyof NoInfer<Args>]?: ArgumentDisplay<NoInfer<Args>[Name], NoInfer<Args>> };
  /** Lets the user confirm in place of staff. `facts` are the confirmed ones, so no claim can sway it. */
  confirmedBy?(args: Args, known: { facts: readonly Fact[]; context: NoInfer<Context> }): "staff" | "user";
  /** What the user is asked to confirm, in their terms. It stands for `question` and the list of arguments. */
  confirmation?(args: Args, call: EffectCall<NoInfer<Context>>): Awaitable<string>;
  /**
   * Returns why the effect must not run, or nothing. It is checked just before the run, and also before the user is
   * asked to confirm a model's call.
   */
  precondition?(args: Args, call: EffectCall<NoInfer<Context>>): Awaitable<string | undefined>;
  run(args: Args, call: EffectCall<NoInfer<Context>>): unknown;
}

/** The arguments that an approver may change or supply, or nothing if that is any. An effect may have none at all. */
export function editableOf({ editable, schema }: EffectDefinition): string[] | undefined {
  if (editable) return [...editable];
  const { type, properties = {}, additionalProperties } = z.toJSONSchema(schema);
  return type !== "object" || Object.keys(properties).length > 0 || additionalProperties ? undefined : [];
}

/** Remembers its arguments' type for `proposalFor` and `effectsOf`. No member has that type, so any fit one list. */
export interface DefinedEffect<_Args> extends EffectDefinition {}

/** What a role that is plain code can reach, within its handoff's authority. */
export interface RoleKit<Context = JsonObject> {
  /** The caller's trusted context. */
  context: Context;
  /** Calls a tool, and returns its result as text. That becomes an artifact, and confirms the facts `from` it. */
  call(tool: StructuredToolInterface | string, args: JsonObject): Promise<string>;
  open(artifactId: string): string;
  /** The bytes of one of the envelope's `attachments`. Only a kit that you make for a test can lack this. */
  openAttachment?(id: string): Promise<Uint8Array>;
  signal: AbortSignal | undefined;
  /** LangGraph's store, which outlasts sessions, if the host was given one. */
  store?: BaseStore;
}

/** Code that returns what is wrong with a return, or nothing. Or a criterion in words, for a model to judge. */
export type Check<Result = unknown> =
  | string
  | {
      check(
        packet: Omit<ReturnPacket, "result"> & { result: Result },
        envelope: Envelope,
      ): Awaitable<string | undefined>;
    }["check"];

/** The envelope's `results` again, each with the type of its role's `returns`. */
interface TypedResults<Results> {
  results: Partial<Results>;
}

/** Any string. The one literal in it makes `satisfies` keep keys as they are written, for `defineWorkflow` to check. */
type AnyKey = "*" | (string & {});

/** For a role in a file of its own, use `satisfies RoleDefinition`. An annotation forgets which facts it needs. */
export interface RoleDefinition<
  Result = unknown,
  Context = JsonObject,
  Results = Record<string, unknown>,
  Need extends string = AnyKey,
  Name extends string = AnyKey,
> {
  /** One sentence, by which the controller chooses the role. */
  purpose: string;
  instructions?: string;
  model?: BaseChatModel;
  /** Drives the role in place of a model. */
  run?:
    | ((
        envelope: Envelope,
        kit: RoleKit<Context> & TypedResults<Results>,
      ) => Awaitable<RoleReturn<NoInfer<Result>>>)
    | RunnableInterface<Envelope, RoleReturn<NoInfer<Result>>>;
  /** Stops work that it began elsewhere, when `Runtime` cancels the session. It gets the role's latest envelope. */
  onCancel?(envelope: Envelope): Awaitable<void>;
  /** Default: every fact is optional, and every other role's latest result is carried. */
  needs?: {
    required?: readonly Need[];
    optional?: readonly Need[];
    results?: readonly Name[];
  };
  /** Tools that only read. */
  tools?: readonly StructuredToolInterface[];
  proposes?: readonly EffectDefinition[];
  /** The drafts that it may write, by name. */
  drafts?: readonly string[];
  returns?: z.ZodType<Result>;
  doneWhen?: readonly string[];
  checks?: readonly Check<NoInfer<Result>>[];
  /** The resume policies that it understands. Default: both. */
  resumes?: readonly ResumePolicy[];
  /** The ceiling on its packet, in tokens. Default: 800. */
  budget?: number;
  /** The ceiling on its tail, in tokens. Past it, or with 0, a message gets a fresh packet. Default: 6,000. */
  tailBudget?: number;
  /** Whether it is given pictures and files. Default: true. */
  readsAttachments?: boolean;
}

/** What a workflow's `route` decides on. */
export interface RouteView<Results = JsonObject> {
  after: Turn["after"];
  /** The user's latest message. */
  message: string;
  /** This turn's results by role, and the effects that changed in it. */
  results: Partial<Results>;
  effects: readonly Effect[];
  /**
   * From the second turn on: each role's latest result before this turn, and the effects that have not changed
   * in it.
   */
  earlier?: { results: Partial<Results>; effects: readonly Effect[] };
  /** Staff's latest decision in this turn, such as their ruling on a conflict. */
  decision?: Decision;
  /** Whether a role has left words for the user. */
  hasReply: boolean;
  /** The role that the latest return suggested. */
  suggested: string | null;
  facts: readonly Fact[];
  context: JsonObject;
}

/** The roles to hand off to, in parallel. With none, the turn ends, and `reply` follows the roles' own. */
export interface Route<Name extends string = string> {
  to: readonly (Name | { role: Name; goal: string })[];
  why?: string;
  reply?: string;
  /** If each of these roles replies, the turn ends there, and routing is not asked again. */
  last?: boolean;
}

/** How parallel branches disagree, with what staff need to rule on it. */
export interface Disagreement<Name extends string = string> {
  why: string;
  /** What is at stake, such as the purchase in question. */
  about?: string;
  /** For each role in the dispute, what it means to rule for it. Staff get a button for each. Default: every branch. */
  rulings?: Partial<Record<Name, string>>;
}

/** Each turn's budgets. Past any of them a person is asked. */
export interface Limits {
  hops: number;
  /** Attempts at one task. */
  attempts: number;
  /** Tokens in and out, of the controller, the roles and review. */
  tokens: number;
  /** Rounds of tool calls in one handoff. */
  toolRounds: number;
  ackWithin: Duration;
  /** How long a role may work on one handoff. Then it is sent again, and the late return is refused. */
  returnWithin: Duration;
  /** How long to wait for one call to a tool, a check, an effect's function, `onEscalation` or `onCancel`. */
  callWithin: Duration;
  /** How long a person has to decide. Then the question is asked afresh. Default: no deadline. */
  decideWithin?: Duration;
  /** The ceiling on the controller's packet, in tokens. */
  controllerBudget: number;
}

/** A role with its defaults filled in. */
export interface Role
  extends Required<Omit<RoleDefinition, "model" | "run" | "onCancel" | "returns" | "needs">> {
  name: string;
  onCancel?: RoleDefinition["onCancel"];
  model?: RoleDefinition["model"];
  run?:
    | ((envelope: Envelope, kit: RoleKit) => Awaitable<RoleReturn>)
    | RunnableInterface<Envelope, RoleReturn>;
  returns?: z.ZodType;
  needs: Required<NonNullable<RoleDefinition["needs"]>>;
}

/** A checked definition, as the graph reads it. */
export interface Workflow {
  name: string;
  version: number;
  context: z.ZodType;
  signIn?: SignIn;
  policy: { version: string; rules: readonly string[] };
  facts: ReadonlyMap<string, FactDefinition>;
  roles: ReadonlyMap<string, Role>;
  tools: ReadonlyMap<string, StructuredToolInterface>;
  effects: ReadonlyMap<string, EffectDefinition>;
  limits: Limits;
  phrases?: Partial<Phrases>;
  route?(view: RouteView): Route | undefined;
  conflict?(results: JsonObject, given?: Partial<JsonObject>): string | Disagreement | undefined;
  standIn?: StandInRules;
}
