import type { ContextPolicy } from "../../contracts/context-policy.js";
import { InputError } from "../../contracts/errors.js";
import type { ToolSpec } from "../../contracts/message.js";
import { toLangChain } from "../../contracts/parse-message.js";
import type { Workflow } from "../../contracts/workflow.js";
import type { Conversation } from "../../formats/conversation.js";
import { packetPolicy } from "../../packets/compile.js";
import { groupBy } from "../../packets/group-by.js";
import { renderHistory } from "../../packets/history.js";
import { Runtime } from "../../runtime/runtime.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { gradeCall } from "../score/grade-call.js";
import type { Call } from "../score/same-call.js";
import { missingFrom, neededValues } from "../score/sufficiency.js";
import type { Case, Dataset, Outcome } from "./case.js";
import { definedTools, type RecordedCall, recordedCalls, toolsSeenIn } from "./recorded-calls.js";
import { effectName, isolatedForReplay, recordedAgent } from "./replay-workflow.js";

export interface ReplayOptions {
  /** Default: only the last call of each record. */
  everyCall?: boolean;
  /** Replay only calls to these tools. */
  tools?: readonly string[];
  /** Whether the goal names the tool to call. Default: yes. */
  hint?: boolean;
  /** The team's own roles, in place of the recorded agent. */
  workflow?: Workflow;
}

/** Cases from recorded logs. Each is a conversation up to a tool call, and the call is its answer. */
export function replayOf(
  conversations: readonly Conversation[],
  name: string,
  options: ReplayOptions = {},
): Dataset {
  const { everyCall, tools, hint = true, workflow } = options;
  const toolsSeen = toolsSeenIn(conversations);
  const cases: Case[] = [];
  const skipped: Dataset["skipped"] = {};
  const skip = (reason: string) => {
    skipped[reason] = (skipped[reason] ?? 0) + 1;
  };

  const ids = new Set<string>();
  for (const [number, record] of conversations.entries()) {
    const recordId = ids.has(record.id) ? `${record.id}~${number + 1}` : record.id;
    ids.add(recordId);
    const calls = recordedCalls(record).filter((call) => !tools || tools.includes(call.name));
    if (calls.length === 0) skip(tools ? `no call to ${tools.join(" or ")}` : "no tool call");
    // Calls side by side that would get one goal make one request, and so one case.
    const steps = groupBy(calls, ({ position, name }) => `${position} ${hint ? name : ""}`);

    for (const step of [...steps.values()].filter(
      (each) => everyCall || each.some((call) => call === calls.at(-1)),
    )) {
      const recorded = step.flatMap(({ args, ...call }) => (args ? { ...call, args } : []));
      const [call] = recorded;
      if (!call) skip("the arguments are not a JSON object");
      else if (record.messages.findIndex(({ role }) => role !== "system") === call.position)
        skip("nothing comes before the call");
      else if (workflow && !ownerOf(call.name, workflow)) skip(`no role of ${workflow.name} has the tool`);
      else {
        cases.push({
          id: everyCall ? `${recordId}#${call.number}` : recordId,
          // Records with one id are most likely one conversation, exported twice.
          group: record.group ?? record.id,
          source: record.source ?? null,
          split: record.split ?? null,
          play: (trial) =>
            replay(trial, record, call, recorded, toolsOf(record, recorded, toolsSeen), options),
        });
      }
    }
  }
  if (cases.length === 0) {
    const reasons = Object.entries(skipped).map(([reason, count]) => `${reason} (${count})`);
    throw new InputError(
      `${name} has no tool call to replay: ${reasons.join(", ")}. Replay needs assistant messages with \`tool_calls\`. \`pack\` takes any conversation.`,
    );
  }
  const about = `${everyCall ? "Every call" : "The last call"} of each record, ${hint ? "with" : "without"} the tool hint${workflow ? `, through ${workflow.name}` : ""}.`;
  return { kind: "replay", name, about, workflow, cases, skipped };
}

function toolsOf(
  record: Conversation,
  calls: readonly RecordedCall[],
  toolsSeen: ReturnType<typeof toolsSeenIn>,
) {
  const defined = definedTools(record);
  const isUndefined = (tool: { name: string }) => !defined.some(({ name }) => name === tool.name);
  return calls.some(isUndefined) ? [...defined, ...toolsSeen(calls).filter(isUndefined)] : defined;
}

function ownerOf(tool: string, { roles }: Workflow): string | undefined {
  const owner = [...roles.values()].find((role) =>
    [...role.proposes, ...role.tools].some(({ name }) => name === tool),
  );
  return owner?.name;
}

/**
 * The policy with no date and no tail. A recording was not made today, its request must be the same on the day when an
 * answer is scored, and the role is to read nothing beside the context that is scored.
 */
function undated(policy: ContextPolicy = packetPolicy): ContextPolicy {
  return {
    name: policy.name,
    build: (request) => policy.build(request),
    amend: ({ today: _, ...envelope }) => policy.amend?.(envelope) ?? envelope,
  };
}

async function replay(
  trial: Trial,
  record: Conversation,
  call: Omit<RecordedCall, "args">,
  recorded: readonly Call[],
  tools: readonly ToolSpec[],
  { hint = true, workflow: own }: ReplayOptions,
): Promise<Outcome> {
  // The graph is given the messages before the call, and at most its tool's name. `recorded` is only for scoring.
  const before = record.messages.slice(0, call.position);
  const workflow = own ?? recordedAgent(before, tools);
  const nameOf = (tool: string) => (own ? tool : effectName(tool));
  const name = nameOf(call.name);
  const goal = hint ? `Make the next call to ${name}.` : "Make the next tool call.";
  const staged = isolatedForReplay(workflow, before, ownerOf(name, workflow) ?? "", goal);
  // The result of a replayed read is withheld, so the step fails. Retries would count as the arm's rework.
  const { isBatch } = trial.responder;
  const attempts = isBatch || workflow.tools.has(name) ? 1 : workflow.limits.attempts;
  const limits = { ...staged.limits, attempts, ...(isBatch && { toolRounds: 0 }) };
  const options = trial.setUp({ ...staged, limits });
  const models = { ...options.models, ...(isBatch && { attempts: 1 }) };
  await new Runtime({ ...options, models, policy: undated(options.policy) }).start(workflow.name, {
    messages: before.filter(({ role }) => role !== "system").map(toLangChain),
    context: own && record.context,
  });

  const history = renderHistory(before);
  const context = eventsOf(trial, "handoff.sent")[0]?.payload.envelope.context ?? "";
  const needed = neededValues(
    recorded.map(({ args }) => args),
    history,
  );
  // With nothing to look for, even an empty context would be sufficient.
  const missing = needed.length > 0 ? missingFrom(context, needed) : null;
  const calls = recorded.map(({ name, args }) => ({ name: nameOf(name), args }));
  return { history, context, missing, needed: calls, ...gradeCall(trial, calls, workflow) };
}
