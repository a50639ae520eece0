import type { Artifact, ArtifactRef } from "./artifact.js";
import type { Attachment } from "./attachment.js";
import type { Envelope } from "./envelope.js";
import type { Fact } from "./fact.js";
import type { Message, ToolSpec } from "./message.js";
import type { Time } from "./time.js";

/** All that a session knows, oldest first. Superseded facts and old versions of drafts are still in it. */
export interface Memory {
  messages: readonly Message[];
  facts: readonly Fact[];
  artifacts: readonly Artifact[];
}

/** Lines under a heading that the graph wants carried whole: other roles' results, effects, a supplement. */
export interface Section {
  heading: string;
  lines: readonly string[];
}

export interface ContextRequest {
  memory: Memory;
  /** A role's name, or `controller`. Absent outside the graph. */
  receiver?: string;
  /** What the receiver is to do. It guides relevance, and is not part of the context. */
  goal: string;
  /** The tools that the receiver is likely to call. They guide relevance too. */
  tools: readonly ToolSpec[];
  /**
   * Patterns of fact keys. The latest facts of each key that `required` covers are must-carry; `optional` ones
   * compete.
   */
  needs: { required: readonly string[]; optional: readonly string[] };
  mustCarry: readonly Section[];
  /** A ceiling on `Context.text`, in `o200k_base` tokens. */
  budget: number;
  now: Time;
}

/** Why one item is in a context or out of it. */
export interface Verdict {
  kind: "fact" | "excerpt" | "record" | "draft" | "section";
  /** The id of the fact, message or artifact that the item comes from, or a section's heading. */
  source: string;
  text: string;
  included: boolean;
  reason: "must-carry" | "relevant" | "no room" | "unrelated" | "not needed" | "superseded" | "expired";
}

export interface Context {
  /** Exactly the text about the past that the receiver's model reads. */
  text: string;
  tokens: number;
  /** The facts that `text` carries. */
  facts: Fact[];
  /** The artifacts that `text` draws on or names. The receiver may open these, and no others. */
  artifactRefs: ArtifactRef[];
  /** The pictures and files that go with `text`, oldest first. */
  attachments?: Attachment[];
  verdicts: Verdict[];
}

/** Builds what the controller and the roles read. An eval arm replaces this and nothing else. */
export interface ContextPolicy {
  name: string;
  /** Throws `OverBudgetError` rather than cut must-carry content. */
  build(request: ContextRequest): Context | Promise<Context>;
  /** Lets a role go on from a context that it has, with later messages appended that `build` never sees. */
  allowsTail?: boolean;
  /** Has the last word on a role's envelope. An ablation empties one field here. */
  amend?(envelope: Envelope): Envelope;
}

export class OverBudgetError extends Error {
  override name = "OverBudgetError";

  constructor(needed: number, budget: number) {
    super(`must-carry content takes ${needed} tokens, and the budget is ${budget}`);
  }
}
