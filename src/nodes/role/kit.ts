import type { RunnableConfig } from "@langchain/core/runnables";
import { isGraphInterrupt } from "@langchain/langgraph";
import { type Artifact, createArtifact, latestVersion } from "../../contracts/artifact.js";
import {
  type Attachment,
  attachmentsOf,
  markOf,
  storeAttachments,
  whyOverLimit,
} from "../../contracts/attachment.js";
import type { Envelope } from "../../contracts/envelope.js";
import { messageOf } from "../../contracts/errors.js";
import { type JsonObject, textOf } from "../../contracts/json.js";
import type { Read } from "../../contracts/ledger-event.js";
import { INPUT_LIMITS } from "../../contracts/limits.js";
import { messageIndex } from "../../contracts/message.js";
import type { FailureType } from "../../contracts/return-packet.js";
import { type Delivery, knownContext, type Session } from "../../contracts/session.js";
import { contextOf, signInBy } from "../../contracts/sign-in.js";
import type { RoleKit } from "../../contracts/workflow.js";
import { readToolOutput } from "../../formats/tool-output.js";
import { countTokens } from "../../packets/tokens.js";
import type { Step } from "../step.js";
import { inTime } from "../time-limit.js";
import { bytesOf } from "./show-attachments.js";

export const OPEN_ARTIFACT = "open_artifact";

/** Ends a role's attempt with a failure of a known type. */
export class RoleFailure extends Error {
  constructor(
    readonly failure: FailureType,
    message: string,
  ) {
    super(message);
  }
}

/** The artifacts that a handoff's tool results become. */
export function artifactsOf(
  { handoffId, handoffTo }: Envelope,
  results: Delivery["toolResults"],
  session: Session,
) {
  const shared = {
    version: 1,
    kind: "tool_result",
    position: session.messages.length,
    author: handoffTo,
  } as const;
  return results.map((result, index) =>
    createArtifact({ ...result, ...shared, id: `${handoffId}.${index + 1}` }),
  );
}

/** All that a role can reach during one handoff. It checks each read against the authority, and counts it. */
export function kitFor(step: Step, envelope: Envelope, given: RunnableConfig) {
  const { session, workflow, clock } = step;
  let known = knownContext(session);
  /** Tools and Runnables find the trusted context in `config.context`. A sign-in adds to it at once. */
  const context = contextOf(known, workflow);
  const config = { ...given, context };
  const toolResults: Delivery["toolResults"] = [];
  const reads: Read[] = [];
  const mayRead = (name: string) => envelope.authoritySnapshot.read.includes(name);

  function fail(name: string, args: string, failure: FailureType, error: string): never {
    reads.push({ name, args, tokens: 0, error });
    throw new RoleFailure(failure, error);
  }

  /** Notes that the role was shown `text`. */
  function count(name: string, args: string, text: string): string {
    reads.push({ name, args, tokens: countTokens(text), error: null });
    return text;
  }

  function signIn(result: { name: string; content: string }): void {
    const proved = signInBy(result, known, workflow);
    Object.assign(context, contextOf(proved, workflow));
    known = proved;
  }

  /** Takes up what the handoff had read before a crash. */
  function restore(kept: Pick<Delivery, "toolResults" | "reads">): void {
    for (const result of kept.toolResults) signIn(result);
    toolResults.push(...kept.toolResults);
    reads.push(...kept.reads);
  }

  async function callTool(name: string, input: JsonObject): Promise<Artifact> {
    const args = textOf(input);
    const tool = mayRead(name) ? workflow.tools.get(name) : undefined;
    if (!tool) fail(name, args, "not_authorised", `this handoff may not call ${name}`);
    let output: ReturnType<typeof readToolOutput>;
    try {
      const invoke = (signal: AbortSignal) => tool.invoke(input, { ...config, signal });
      output = readToolOutput(await inTime(workflow, invoke, config.signal));
      signIn({ name, content: output.text });
    } catch (error) {
      if (isGraphInterrupt(error)) throw error;
      fail(name, args, "tool_failure", `${name} failed: ${messageOf(error)}`);
    }
    const limit = INPUT_LIMITS.charactersInMessage;
    if (output.text.length > limit)
      fail(name, args, "tool_failure", `${name} returned over ${limit} characters`);
    const excess = whyOverLimit(output.attachments);
    if (excess) fail(name, args, "tool_failure", `${name} returned ${excess}`);
    // A role that was left behind may outlast its session, which may have been forgotten by now.
    if (output.unstored) given.signal?.throwIfAborted();
    const { text: content, ...attached } = await storeAttachments(output, step.attachments, step.sessionId);
    toolResults.push({ name, args, content, ...attached, observedAt: clock().toISOString() });
    return artifactsOf(envelope, toolResults, session).at(-1) as Artifact;
  }

  /** The text of an artifact, of one of this handoff's own results, or of a message that went by reference. */
  function contentOf(id: string): string {
    const own = latestVersion(artifactsOf(envelope, toolResults, session), id);
    const sent = mayRead(id)
      ? (latestVersion(session.artifacts, id)?.content ?? session.messages[messageIndex(id)]?.text)
      : undefined;
    return (
      own?.content ??
      sent ??
      fail(OPEN_ARTIFACT, textOf({ id }), "not_authorised", `this handoff may not open ${id}`)
    );
  }

  /** The attachment of this id, if the handoff may read it. The read is counted. */
  function attachmentOf(id: string): Attachment | undefined {
    const all = attachmentsOf([
      ...(mayRead(id) ? [...session.messages, ...session.artifacts] : []),
      ...toolResults,
    ]);
    const attachment = all.find((each) => each.id === id);
    if (attachment) count(OPEN_ARTIFACT, textOf({ id }), markOf(attachment));
    return attachment;
  }

  const forCode: RoleKit = {
    context,
    signal: config.signal,
    store: step.store,
    async call(tool, input) {
      const { name, args, content } = await callTool(
        String(typeof tool === "object" ? tool.name : tool),
        input,
      );
      return count(name, args, content);
    },
    open: (id) => count(OPEN_ARTIFACT, textOf({ id }), contentOf(id)),
    async openAttachment(id) {
      const attachment = attachmentOf(id);
      const bytes = attachment && (await bytesOf(step, attachment));
      return (
        bytes ?? fail(OPEN_ARTIFACT, textOf({ id }), "not_authorised", `this handoff may not open ${id}`)
      );
    },
  };
  return { forCode, config, toolResults, reads, count, callTool, contentOf, attachmentOf, restore };
}

export type Kit = ReturnType<typeof kitFor>;
