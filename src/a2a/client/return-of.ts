import { type Part, type SendMessageResult, type Task, TaskState } from "@a2a-js/sdk";
import { Ack } from "../../contracts/envelope.js";
import { describeIssues } from "../../contracts/errors.js";
import { textOf } from "../../contracts/json.js";
import { INPUT_LIMITS } from "../../contracts/limits.js";
import { type FailureType, ReturnPacket, type RoleReturn } from "../../contracts/return-packet.js";
import { clip } from "../../packets/clip.js";
import { dataIn, fieldIn, isUnderWay, textIn } from "../wire.js";

const statusParts = (task: Task): Part[] => task.status?.message?.parts ?? [];
const artifactParts = (task: Task): Part[] => task.artifacts.flatMap(({ parts }) => parts);

export const waitsForStaff = (task: Task) => fieldIn(statusParts(task), "waitsForStaff") === true;

/** What a task says: its output once it is complete, and until then its status. */
export function wordsOf(task: Task): string {
  const isComplete = task.status?.state === TaskState.TASK_STATE_COMPLETED;
  return (isComplete && textIn(artifactParts(task))) || textIn(statusParts(task));
}

const failed = (failure: FailureType, summary: string): RoleReturn => ({
  outcome: "failed",
  failure,
  summary,
});

/** The return packet that an agent's answer amounts to. Its summary names the remote task, for the ledger. */
export function returnOf(answer: SendMessageResult, agentName: string, isBaton: boolean): RoleReturn {
  const isMessage = "messageId" in answer;
  const parts = isMessage ? answer.parts : [...artifactParts(answer), ...statusParts(answer)];
  const words = isMessage ? textIn(parts) : wordsOf(answer);
  const limit = INPUT_LIMITS.charactersInMessage;
  const packet =
    words.length + textOf(dataIn(parts)).length > limit
      ? failed("broken_contract", `It returned over ${limit} characters.`)
      : ((isBaton ? fromBaton(parts) : undefined) ?? fromState(answer, words, parts));
  const name = isMessage ? `message ${answer.messageId}` : `task ${answer.id}`;
  return { ...packet, summary: `${agentName}, ${clip(name, 80)}: ${clip(packet.summary ?? "", 100)}` };
}

function fromBaton(parts: Part[]): RoleReturn | undefined {
  const ack = Ack.safeParse(fieldIn(parts, "ack")).data;
  if (ack?.accepted === false) return failed("stale_handoff", `It refused at ack: ${ack.missing.join(", ")}`);

  const given = fieldIn(parts, "returnPacket");
  if (given === undefined) return undefined;
  const { data, error } = ReturnPacket.safeParse(given);
  if (error) return failed("broken_contract", describeIssues(error));
  // Another system may not report facts, propose effects, choose the next role, or draw on the session by `missing`.
  const { outcome, failure, summary, result, reply, uncertainties, risks } = data;
  return { outcome, failure, summary, result, reply, uncertainties, risks };
}

function fromState(answer: SendMessageResult, words: string, parts: Part[]): RoleReturn {
  const state = "messageId" in answer ? TaskState.TASK_STATE_COMPLETED : answer.status?.state;
  if (isUnderWay(state))
    return failed(
      "needs_judgement",
      "It waits for its own staff. Approve to look again, which repeats nothing.",
    );
  switch (state) {
    case TaskState.TASK_STATE_COMPLETED:
      return { summary: words, result: dataIn(parts)[0] ?? (words || null), reply: words || null };
    case TaskState.TASK_STATE_INPUT_REQUIRED:
      return { outcome: "needs_input", summary: `It asks: ${words}`, reply: words || null };
    case TaskState.TASK_STATE_REJECTED:
      return failed("wrong_role", `It refused the task. ${words}`);
    case TaskState.TASK_STATE_AUTH_REQUIRED:
      return failed("not_authorised", `It asks for authorisation. ${words}`);
    case TaskState.TASK_STATE_CANCELED:
      return failed("needs_judgement", `The task was cancelled there. ${words}`);
    case TaskState.TASK_STATE_FAILED:
      return failed("role_error", `The task failed there. ${words}`);
    default:
      return failed("broken_contract", "Its task has no known state.");
  }
}
