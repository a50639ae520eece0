import { setTimeout as sleep } from "node:timers/promises";
import {
  CancelTaskRequest,
  GetTaskRequest,
  ListTasksRequest,
  SendMessageRequest,
  type SendMessageResult,
  type Task,
  TaskState,
} from "@a2a-js/sdk";
import { ServiceParameters, withA2AExtensions } from "@a2a-js/sdk/client";
import { RequestMalformedError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { digest } from "../../contracts/digest.js";
import type { Envelope } from "../../contracts/envelope.js";
import { messageOf } from "../../contracts/errors.js";
import type { RoleReturn } from "../../contracts/return-packet.js";
import { milliseconds } from "../../contracts/time.js";
import { RoleFailure } from "../../nodes/role/kit.js";
import { clip } from "../../packets/clip.js";
import type { Remote } from "../remote-agent.js";
import { envelopeAsText, HANDOFF_EXTENSION, isUnderWay, WITHDRAWAL } from "../wire.js";
import { type Agent, connect } from "./connect.js";
import { returnOf, waitsForStaff, wordsOf } from "./return-of.js";

const POLL_MS = { first: 50, longest: 2000 };
const RETRY_PAUSE_MS = 500;
const CANCEL_WITHIN_MS = 30_000;

/** One role in one session is one A2A context. The id needs no storing, so a crash cannot lose it. */
function contextIdOf({ sessionId, handoffTo, returnContract }: Envelope): string {
  const [workflow] = returnContract.split("@");
  return digest([workflow, sessionId, handoffTo]).slice(0, 32);
}

/** Has the agent do an envelope's task. Every attempt at one task follows the same remote task. */
export async function delegate(
  remote: Remote,
  envelope: Envelope,
  signal?: AbortSignal,
): Promise<RoleReturn> {
  const agentName = `The agent at ${remote.url.href}`;
  try {
    if (envelope.trigger === "retry") await sleep(RETRY_PAUSE_MS, undefined, { signal });
    const agent = await connect(remote, signal);
    const tasks = await tasksOf(agent, envelope);
    const own = tasks.find((task) => hasMessage(task, openingIdOf(envelope)));

    // A user who asks how it is going must not set the same work off again.
    const earlier = !own && tasks.find((task) => isUnderWay(task.status?.state));
    if (earlier) {
      const summary = `${agentName} is still on its task ${earlier.id}, so nothing was sent.`;
      return { outcome: "needs_input", summary, reply: wordsOf(earlier) || "That is still being worked on." };
    }
    const begun = await (own ? carryOn(agent, own, envelope) : begin(agent, envelope, tasks[0]));
    const ended = "messageId" in begun ? begun : await follow(agent, begun, remote, signal);
    return returnOf(ended, agentName, agent.isBaton);
  } catch (error) {
    signal?.throwIfAborted();
    const failure = error instanceof RoleFailure ? error.failure : "tool_failure";
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    return { outcome: "failed", failure, summary: `${agentName}: ${clip(messageOf(error) + cause, 100)}` };
  }
}

/** Cancels what the agent still has open for the envelope's role and session. */
export async function cancel(remote: Remote, envelope: Envelope): Promise<void> {
  const agent = await connect(remote, AbortSignal.timeout(CANCEL_WITHIN_MS));
  // The opening message may still be on its way. A Baton takes its id once, so after this it can start nothing.
  if (agent.isBaton) await send(agent, envelope, { messageId: openingIdOf(envelope), parts: [WITHDRAWAL] });
  for (const { id, status } of await tasksOf(agent, envelope)) {
    if (isUnderWay(status?.state) || isInterrupted(status?.state))
      await agent.client.cancelTask(CancelTaskRequest.fromJSON({ id }));
  }
}

const isInterrupted = (state: TaskState | undefined) =>
  state === TaskState.TASK_STATE_INPUT_REQUIRED || state === TaskState.TASK_STATE_AUTH_REQUIRED;

const openingIdOf = ({ sessionId, firstHandoffId, handoffId }: Envelope) =>
  `${sessionId}/${firstHandoffId ?? handoffId}`;

const hasMessage = ({ history }: Task, id: string) => history.some(({ messageId }) => messageId === id);

/** The context's tasks, latest first. An agent that cannot list them has none to show. */
async function tasksOf({ client, isBaton }: Agent, envelope: Envelope): Promise<Task[]> {
  const contextId = contextIdOf(envelope);
  const request = { contextId, pageSize: 100, historyLength: 100, includeArtifacts: true };
  try {
    const { tasks } = await client.listTasks(ListTasksRequest.fromJSON(request));
    return tasks.filter((task) => task.contextId === contextId);
  } catch (error) {
    // The SDK reports an unknown method as a malformed request.
    const cannotList = error instanceof UnsupportedOperationError || error instanceof RequestMalformedError;
    if (cannotList && !isBaton) return [];
    throw error;
  }
}

function begin(agent: Agent, envelope: Envelope, previous: Task | undefined) {
  // A Baton takes a message id once. Any other agent may have done the work and kept no task to show for it.
  if (envelope.trigger === "retry" && !agent.isBaton) {
    throw new RoleFailure(
      "needs_judgement",
      `it may have had this task already, and cannot say. Approve to send it again. ${envelope.why}`,
    );
  }
  const said = previous && wordsOf(previous);
  const recap = said ? [{ text: `Your last task in this conversation ended with: ${clip(said, 200)}` }] : [];
  const packet = agent.isBaton ? { data: { envelope } } : { text: envelopeAsText(envelope) };
  return send(agent, envelope, { messageId: openingIdOf(envelope), parts: [...recap, packet] });
}

/** Answers a task that has asked for something. A mere retry brings no answer, and only looks at the task again. */
function carryOn(agent: Agent, task: Task, envelope: Envelope) {
  const { sessionId, handoffId, resumePolicy, answer } = envelope;
  const messageId = `${sessionId}/${handoffId}`;
  if (!isInterrupted(task.status?.state) || resumePolicy !== "continue" || hasMessage(task, messageId))
    return task;
  const packet = agent.isBaton ? { data: { envelope } } : { text: answer ?? envelopeAsText(envelope) };
  return send(agent, envelope, { messageId, taskId: task.id, parts: [packet] });
}

function send({ client, isBaton }: Agent, envelope: Envelope, message: object): Promise<SendMessageResult> {
  const extensions = isBaton ? [HANDOFF_EXTENSION] : [];
  const request = SendMessageRequest.fromJSON({
    message: { ...message, role: "ROLE_USER", contextId: contextIdOf(envelope), extensions },
    configuration: { returnImmediately: true },
  });
  const serviceParameters = ServiceParameters.create(withA2AExtensions(...extensions));
  return client.sendMessage(request, { serviceParameters });
}

/** Polls until the task ends or asks, or has waited for its own staff for longer than the role allows. */
async function follow({ client }: Agent, begun: Task, { waitForStaff }: Remote, signal?: AbortSignal) {
  const patientUntil = Date.now() + milliseconds(waitForStaff);
  let task = begun;
  for (let pause = POLL_MS.first; isUnderWay(task.status?.state); pause *= 1.5) {
    if (waitsForStaff(task) && Date.now() >= patientUntil) break;
    await sleep(Math.min(pause, POLL_MS.longest), undefined, { signal });
    task = await client.getTask(GetTaskRequest.fromJSON({ id: task.id }));
  }
  return task;
}
