import type { Conversation } from "../../contracts/conversation.js";
import { InputError } from "../../contracts/errors.js";
import type { JsonObject } from "../../contracts/json.js";
import type { ToolSpec } from "../../contracts/message.js";
import { toLangChain } from "../../contracts/parse-message.js";
import type { Workflow } from "../../contracts/workflow.js";
import { renderHistory } from "../../packets/history.js";
import { Runtime } from "../../runtime/runtime.js";
import { eventsOf, type Trial } from "../run/trial.js";
import { gradeCall } from "../score/grade-call.js";
import { missingFrom, neededValues } from "../score/sufficiency.js";
import type { Case, Dataset, Outcome } from "./case.js";
import { type RecordedCall, recordedCalls, toolsSeenIn } from "./recorded-calls.js";
import { effectName, recordedAgent, rehearsal } from "./replay-workflow.js";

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
    const calls = [...recordedCalls(record).entries()].filter(
      ([, call]) => !tools || tools.includes(call.name),
    );
    if (calls.length === 0) skip(tools ? `no call to ${tools.join(" or ")}` : "no tool call");

    for (const [index, call] of everyCall ? calls : calls.slice(-1)) {
      const { args, position } = call;
      if (!args) skip("the arguments are not a JSON object");
      else if (record.messages.findIndex(({ role }) => role !== "system") === position)
        skip("nothing comes before the call");
      else if (workflow && !ownerOf(call.name, workflow)) skip(`no role of ${workflow.name} has the tool`);
      else {
        cases.push({
          id: everyCall ? `${recordId}#${index + 1}` : recordId,
          group: record.group ?? recordId,
          source: record.source ?? null,
          split: record.split ?? null,
          play: (trial) =>
            replay(trial, record, { ...call, args }, toolsOf(record, call, toolsSeen), options),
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

function toolsOf(record: Conversation, call: RecordedCall, toolsSeen: (call: RecordedCall) => ToolSpec[]) {
  const defined = record.tools ?? (record.tool ? [record.tool] : []);
  if (defined.some(({ name }) => name === call.name)) return defined;
  return [...defined, ...toolsSeen(call).filter((seen) => !defined.some(({ name }) => name === seen.name))];
}

function ownerOf(tool: string, { roles }: Workflow): string | undefined {
  const owner = [...roles.values()].find((role) =>
    [...role.proposes, ...role.tools].some(({ name }) => name === tool),
  );
  return owner?.name;
}

async function replay(
  trial: Trial,
  record: Conversation,
  call: RecordedCall & { args: JsonObject },
  tools: readonly ToolSpec[],
  { hint = true, workflow: own }: ReplayOptions,
): Promise<Outcome> {
  // The graph is given the messages before the call, and at most its tool's name. `call.args` is only for scoring.
  const before = record.messages.slice(0, call.position);
  const workflow = own ?? recordedAgent(before, tools);
  const name = own ? call.name : effectName(call.name);
  const goal = hint ? `Make the next call to ${name}.` : "Make the next tool call.";
  const options = trial.setUp(rehearsal(workflow, before, ownerOf(name, workflow) ?? "", goal));
  await new Runtime(options).start(workflow.name, {
    messages: before.filter(({ role }) => role !== "system").map(toLangChain),
    context: own && record.context,
  });

  const history = renderHistory(before);
  const context = eventsOf(trial, "handoff.sent")[0]?.payload.envelope.context ?? "";
  const missing = missingFrom(context, neededValues(call.args, history));
  return { history, context, missing, ...gradeCall(trial, { name, args: call.args }, workflow) };
}
