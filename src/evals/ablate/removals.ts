import type { ContextPolicy, ContextRequest, Memory } from "../../contracts/context-policy.js";
import type { Envelope } from "../../contracts/envelope.js";
import { covers } from "../../contracts/fact.js";
import type { Message } from "../../contracts/message.js";
import type { Role, Workflow } from "../../contracts/workflow.js";
import { HEADINGS } from "../../nodes/briefing.js";
import { allowsTail } from "../../nodes/tail/holder.js";
import { type Arm, varied } from "../arms/arm.js";
import { refit } from "../run/refit.js";

/** How one thing is kept from a role. The controller's packet stays as it is. */
interface Removal {
  request?(request: ContextRequest): Partial<ContextRequest>;
  envelope?(envelope: Envelope): Partial<Envelope>;
  role?(role: Role, workflow: Workflow): Partial<Role>;
}

const emptied = (fields: Partial<Envelope>, heading?: string): Removal => ({
  envelope: () => fields,
  request: ({ mustCarry }) => ({ mustCarry: mustCarry.filter((section) => section.heading !== heading) }),
});

/** Every field that informs a receiver. Without the rest (ids, authority, contract) there is no handoff. */
export const FIELDS: Record<string, Removal> = {
  goal: emptied({ goal: "" }),
  why: emptied({ why: "" }),
  currentState: emptied({ currentState: "" }),
  context: emptied({ context: "" }),
  facts: { request: () => ({ needs: { required: [], optional: [] } }) },
  results: emptied({ results: {} }, HEADINGS.results),
  effects: emptied({ effects: [] }, HEADINGS.effects),
  openRisks: emptied({ openRisks: [] }, HEADINGS.openRisks),
  constraints: emptied({ constraints: [] }),
  allowedActions: emptied({ allowedActions: [] }),
  forbiddenActions: emptied({ forbiddenActions: [] }),
  doneWhen: { role: () => ({ doneWhen: [] }) },
  artifactRefs: {
    envelope: ({ artifactRefs, authoritySnapshot }) => {
      const read = authoritySnapshot.read.filter((name) => !artifactRefs.some(({ id }) => id === name));
      return { artifactRefs: [], authoritySnapshot: { ...authoritySnapshot, read } };
    },
  },
};

const forgetting = (forget: (memory: Memory) => Partial<Memory>): Removal => ({
  request: ({ memory }) => ({ memory: { ...memory, ...forget(memory) } }),
});

/** Messages are known by their place, so they are blanked and not dropped. */
const silencing = (role: Message["role"]) =>
  forgetting(({ messages }) => ({
    messages: messages.map((each) => (each.role === role ? { ...each, text: "" } : each)),
  }));

/** What the compiler draws on. "tool schemas" also hides the goal from the compiler, though the role is still told it. */
export const CONTENT: Record<string, Removal> = {
  "user's words": silencing("user"),
  "assistant's words": silencing("assistant"),
  "tool results": forgetting(({ artifacts }) => ({
    artifacts: artifacts.filter(({ kind }) => kind === "draft"),
  })),
  "tool schemas": { request: () => ({ goal: "", tools: [] }) },
};

/** Takes keys out of every role's `needs`, which is just what a team would do on the result. */
export function withoutKeys(keys: readonly string[]): Removal {
  return { role: (role, workflow) => ({ needs: needsWithout(keys, role, workflow) }) };
}

function needsWithout(dropped: readonly string[], { needs }: Role, { facts }: Workflow): Role["needs"] {
  const narrowed = (patterns: readonly string[]) =>
    patterns.flatMap((pattern) => {
      const keys = [...facts.keys()].filter((key) => covers(pattern, key));
      const kept = keys.filter((key) => !dropped.includes(key));
      return kept.length === keys.length ? pattern : kept;
    });
  return { ...needs, required: narrowed(needs.required), optional: narrowed(needs.optional) };
}

export function without(arm: Arm, name: string, removal: Removal): Arm {
  const withRemoval = (policy: ContextPolicy): ContextPolicy => ({
    name,
    allowsTail: allowsTail(policy),
    build: (request) =>
      policy.build(
        request.receiver === "controller" ? request : { ...request, ...removal.request?.(request) },
      ),
    amend: (envelope) => ({ ...envelope, ...removal.envelope?.(envelope) }),
  });
  const prepare: Arm["prepare"] = (workflow, models) => {
    const prepared = arm.prepare(workflow, models);
    return { ...prepared, policy: withRemoval(prepared.policy) };
  };
  return varied({ ...arm, prepare }, name, (workflow) =>
    refit(workflow, { role: (role) => ({ ...role, ...removal.role?.(role, workflow) }) }),
  );
}
