import { textOf } from "../../contracts/json.js";
import { fieldsOf, itemsOf } from "../fields.js";
import type { Block, BlockReader, Part, Result } from "./part.js";

const DENIED = "The call was denied.";

/** The parts of the Vercel AI SDK's model and UI messages. Before version 5, `input` was `args` and `output` was `result`. */
export const aiSdk: BlockReader = (part, type) => {
  const { toolCallId: id, toolName: name } = part;
  if ("state" in part && type.startsWith("tool-")) return [invocation(part, type.slice("tool-".length))];
  switch (type) {
    case "dynamic-tool":
      return [invocation(part, name)];
    case "tool-invocation":
      return [invocation(fieldsOf(part.toolInvocation), fieldsOf(part.toolInvocation).toolName)];
    case "tool-call":
      return [{ kind: "call", id, name, args: part.input ?? part.args }];
    case "tool-result":
      if (!("output" in part || "result" in part)) return undefined;
      return [
        {
          kind: "result",
          id,
          name,
          ...("output" in part ? outcomeOf(part.output) : { content: textOf(part.result) }),
        },
      ];
    case "tool-error":
      return [{ kind: "result", id, name, content: textOf(part.error), isError: true }];
    case "step-start":
      return [{ kind: "step" }];
  }
  // Sources, approvals and an application's own data are shown in the interface, and never sent to the model.
  return /^(source(-|$)|data-|tool-approval-|redacted-reasoning$|reasoning-file$)/.test(type)
    ? []
    : undefined;
};

/** Before version 4.2 a UI message had no parts, and kept its calls beside its text. */
export function invocationsOf({ toolInvocations }: Block): Block[] {
  return itemsOf(toolInvocations).flatMap((toolInvocation, index, all) => [
    ...(fieldsOf(toolInvocation).step === fieldsOf(all[index - 1]).step ? [] : [{ type: "step-start" }]),
    { type: "tool-invocation", toolInvocation },
  ]);
}

function outcomeOf(output: unknown): Pick<Result, "content" | "isError"> {
  const { type, value, reason } = fieldsOf(output);
  if (type === "execution-denied") return { content: reason ?? DENIED };
  if (type === "content") return { content: value };
  if (type === "error-text" || type === "error-json") return { content: textOf(value), isError: true };
  return { content: textOf(type === "text" || type === "json" ? value : output) };
}

/** A UI part holds a call and, once it has ended, its result. */
function invocation(part: Block, name: unknown): Part {
  const id = part.toolCallId;
  const outcomes: Block = {
    result: textOf(part.result),
    "output-available": textOf(part.output),
    "output-error": part.errorText || "Error",
    "output-denied": fieldsOf(part.approval).reason ?? DENIED,
  };
  const content = outcomes[textOf(part.state)];
  const result = content === undefined ? undefined : ({ kind: "result", id, name, content } as const);
  return { kind: "call", id, name, args: part.input ?? part.rawInput ?? part.args, result };
}
