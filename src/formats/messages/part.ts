/** A content block, a part or an item, as some format wrote it. */
export type Block = Record<string, unknown>;

/** What a block means, whichever format it is in. Ids, names and arguments are checked when the message is built. */
export type Part =
  | { kind: "text"; text: string }
  /** A block that holds the bytes of a picture or a file. */
  | { kind: "attachment"; block: Block }
  /** Some formats keep a call's result in the same block. */
  | { kind: "call"; id: unknown; name: unknown; args: unknown; result?: Result }
  | Result
  /** What follows came from another call to the model. */
  | { kind: "step" };

export interface Result {
  kind: "result";
  id: unknown;
  name?: unknown;
  /** Text, a list of blocks, or any other JSON. */
  content: unknown;
  isError?: boolean;
}

/** A format's reading of a block: no parts if it is no part of the conversation, `undefined` if it is not that format's. */
export type BlockReader = (block: Block, type: string) => Part[] | undefined;

export function text(value: unknown): Part[] | undefined {
  return typeof value === "string" ? [{ kind: "text", text: value }] : undefined;
}

/** A picture or a file that comes without its bytes leaves a mark, so that a receiver knows that something was there. */
export function mark(type: string): Part[] {
  return [{ kind: "text", text: `[${type}]` }];
}
