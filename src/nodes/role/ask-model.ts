import { type BaseMessage, SystemMessage } from "@langchain/core/messages";
import { isGraphInterrupt } from "@langchain/langgraph";
import { type Artifact, latestDrafts } from "../../contracts/artifact.js";
import { type Attachment, attaching } from "../../contracts/attachment.js";
import { messageOf } from "../../contracts/errors.js";
import { textOf } from "../../contracts/json.js";
import { parseMessage } from "../../contracts/parse-message.js";
import type { RoleReturn } from "../../contracts/return-packet.js";
import { type Delivery, latestUserText } from "../../contracts/session.js";
import { SentMessage, type TailMessage } from "../../contracts/tail.js";
import { isAsking } from "../../contracts/turn.js";
import type { Role, Workflow } from "../../contracts/workflow.js";
import { ask } from "../../models/ask.js";
import { providerPartsOf } from "../../models/provider-parts.js";
import type { Call } from "../../models/read-reply.js";
import { wireName } from "../../models/wire/wire-spec.js";
import { partOf } from "../../packets/show-result.js";
import type { Step } from "../step.js";
import { heldMessages, isTooLarge, PART_BUDGET, resultMessage, spellOut, toModel } from "../tail/messages.js";
import { fixedPromptFor, HAND_OFF, HandOffCall, OpenCall, WITHDRAW } from "./fixed-prompt.js";
import { resumeRounds } from "./kept-rounds.js";
import { artifactsOf, type Kit, OPEN_ARTIFACT, RoleFailure } from "./kit.js";
import { openingOf } from "./render-envelope.js";
import type { Sent } from "./role.js";
import { attachmentAdder } from "./show-attachments.js";
import type { Speaker } from "./speaker.js";

/** What a model has done so far in one handoff. It is kept even if the handoff then fails. */
export type ModelWork = Required<Pick<Delivery, "rounds" | "usage">> &
  Pick<Delivery, "corrections" | "builtFrom" | "callIds"> & { withdraws: string[] };

/**
 * Drives a role as any tool-calling agent is driven, for a bounded number of rounds. It ends when the model speaks,
 * calls an effect, hands off or writes a return packet, and the same contract is built from whichever came.
 */
export async function askModel(
  step: Step,
  role: Role,
  sent: Sent,
  kit: Kit,
  work: ModelWork,
  speaker?: Speaker,
) {
  const { session, workflow, models } = step;
  const model = role.model ?? models.default;
  if (!model) throw new RoleFailure("model_setup", `${role.name} has no model`);
  const { envelope } = sent;
  const { system, tools, output } = fixedPromptFor(role, envelope, workflow);
  const before = envelope.continues ? heldMessages(session) : openingOf(sent);
  const show = attachmentAdder(step, role);
  const opening = await Promise.all(before.map((each) => show(toModel(each, session), each.attachments)));
  const messages = [new SystemMessage(system), ...opening];
  const { finished, keep } = resumeRounds(step, envelope.handoffId, kit, work);
  const restored = { ...session, artifacts: artifactsOf(envelope, kit.toolResults, session) };
  for (const each of work.rounds) messages.push(await show(toModel(each, restored), each.attachments));
  // A role that only returns a result, with no tool to call, makes no request that would begin with this one.
  const caching = {
    cacheKey: `${workflow.name}/${role.name}`,
    grows: !role.returns || role.tools.length > 0,
  };
  const onCorrection = (added: BaseMessage[]) => {
    const sent = added.map((each) => SentMessage.parse(parseMessage(each, "A correction")));
    work.corrections = [...(work.corrections ?? []), ...sent];
  };

  for (let round = finished; round <= workflow.limits.toolRounds; round += 1) {
    const question = { messages, tools, output, ...caching, onText: speaker?.say, onCorrection };
    const answer = await ask(model, { ...question, mayTalk: true }, models, kit.config);
    work.usage.push(answer.usage);
    const handOff = answer.kind === "calls" ? handOffIn(answer.calls, workflow) : undefined;
    if (answer.kind !== "text" && !handOff) speaker?.breakOff();
    if (answer.kind === "failure") throw new RoleFailure(answer.failure, answer.detail);
    if (answer.kind === "output") {
      const packet: RoleReturn = answer.value;
      work.rounds.push({ role: "assistant", text: packet.reply || packet.summary || "(returned)" });
      return packet;
    }
    if (answer.kind === "text") {
      work.rounds.push({ role: "assistant", text: answer.text });
      work.builtFrom = "words";
      // A role that owes a result has not finished by asking for something.
      const asks = role.returns && isAsking(answer.text);
      return { outcome: asks ? "needs_input" : "done", reply: answer.text };
    }

    const { calls, text } = answer;
    const effects = calls.filter(({ name }) => workflow.effects.has(name));
    work.withdraws.push(
      ...calls
        .filter((call) => isBuiltIn(call, WITHDRAW, workflow))
        .map((call) => withdrawnBy(call, workflow)),
    );
    const results = await Promise.all(
      calls
        .filter((call) => !effects.includes(call))
        .map(async (call) => {
          if (isBuiltIn(call, WITHDRAW, workflow))
            return answered(call, "It is taken back, if it has not run.");
          if (isBuiltIn(call, HAND_OFF, workflow))
            return answered(call, "Hand off by a call of its own, with a role and a goal.");
          return read(step, kit, call);
        }),
    );
    const toolCalls = calls.map(({ id, name, args }) => ({ id, name, args: JSON.stringify(args) }));
    const said: TailMessage = {
      role: "assistant",
      text,
      toolCalls,
      providerParts: providerPartsOf(answer.message),
    };
    work.rounds.push(said, ...results.map(({ message }) => message));

    if (effects.length > 0) {
      Object.assign(work, { builtFrom: "calls", callIds: effects.map(({ id }) => id) });
      return { ...proposalsIn(effects, text, envelope.authoritySnapshot.edit, step), reply: text || null };
    }
    if (handOff)
      return { summary: handOff.goal, reply: text || null, next: handOff.role, goal: handOff.goal };
    messages.push(toModel(said, session));
    for (const { message, artifacts } of results)
      messages.push(await show(toModel(message, { ...session, artifacts }), message.attachments));
    await keep(round + 1);
  }
  throw new RoleFailure(
    "role_error",
    `it was still calling tools after ${workflow.limits.toolRounds} rounds`,
  );
}

/** A workflow's own tool or effect of the same name takes the place of one of Baton's. */
function isBuiltIn(call: Call, name: string, { tools, effects }: Workflow): boolean {
  return call.name === name && !tools.has(name) && !effects.has(name);
}

/** A model knows an effect by the name that it was offered under. */
function withdrawnBy({ args }: Call, { effects }: Workflow): string {
  return [...effects.keys()].find((name) => wireName(name) === args.name) ?? textOf(args.name);
}

/** A role cannot hand off while it has calls to effects to see through. */
function handOffIn(calls: readonly Call[], workflow: Workflow) {
  if (calls.some(({ name }) => workflow.effects.has(name))) return undefined;
  return HandOffCall.safeParse(calls.find((call) => isBuiltIn(call, HAND_OFF, workflow))?.args).data;
}

function answered(
  { id }: Call,
  text: string,
  attachments?: Attachment[],
): { message: TailMessage; artifacts: Artifact[] } {
  return { message: { role: "tool", text, toolCallId: id, ...attaching(attachments) }, artifacts: [] };
}

/** A failed read is told to the model, which can mend its call or report the failure. */
async function read({ session }: Step, kit: Kit, call: Call) {
  const about = `${latestUserText(session)} ${textOf(call.args)}`;
  try {
    if (call.name === OPEN_ARTIFACT) {
      const { id, search, page } = OpenCall.parse(call.args);
      const attachment = kit.attachmentOf(id);
      if (attachment) return answered(call, "Opened.", [attachment]);
      const content = kit.contentOf(id);
      const isWhole = !search && !isTooLarge(content);
      const text = isWhole ? content : partOf({ id, content }, { budget: PART_BUDGET, search, page });
      return answered(call, kit.count(OPEN_ARTIFACT, textOf(call.args), text));
    }
    const artifact = await kit.callTool(call.name, call.args);
    const result = {
      message: { ...resultMessage(artifact, about), toolCallId: call.id },
      artifacts: [artifact],
    };
    kit.count(artifact.name, artifact.args, spellOut(result.message, { ...session, ...result }).text);
    return result;
  } catch (error) {
    if (isGraphInterrupt(error)) throw error;
    return answered(call, `Error: ${messageOf(error)}`);
  }
}

/** A model writes a draft's text in the call itself. It becomes a draft, and the proposal names that. */
function proposalsIn(
  calls: readonly Call[],
  reason: string,
  mayDraft: readonly string[],
  step: Step,
): RoleReturn {
  const existing = latestDrafts(step.session.artifacts).map(({ id }) => id);
  const drafts: { name: string; content: string }[] = [];
  const effects = calls.map(({ name, args }) => {
    const field = step.workflow.effects.get(name)?.draft;
    const content = textOf(args[field ?? ""]);
    const draft = drafts.find((each) => each.content === content)?.name ?? mayDraft[drafts.length];
    if (!field || !draft || existing.includes(content)) return { name, args, reason };
    if (!drafts.some((each) => each.name === draft)) drafts.push({ name: draft, content });
    return { name, args: { ...args, [field]: draft }, reason };
  });
  return { effects, drafts };
}
