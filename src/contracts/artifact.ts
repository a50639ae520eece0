import { z } from "zod";
import { Attachment } from "./attachment.js";
import { digest } from "./digest.js";
import { Time } from "./time.js";

/** A tool's result or a draft. Its content is always text, so that no outside data can upset a checkpoint. */
export const Artifact = z.object({
  id: z.string(),
  version: z.int().positive(),
  hash: z.string(),
  kind: z.enum(["tool_result", "draft"]),
  /** The tool's name, or the draft's. */
  name: z.string(),
  /** The tool call's arguments, as recorded. Empty for a draft. */
  args: z.string(),
  content: z.string(),
  /** The pictures and files that a tool returned with it. */
  attachments: z.array(Attachment).optional(),
  /** How many messages came before it, which places it in the history. */
  position: z.int().nonnegative(),
  /** The role or person that made it, or `null` if it arrived with the history. */
  author: z.string().nullable(),
  observedAt: Time,
});
export type Artifact = z.infer<typeof Artifact>;

export const ArtifactRef = Artifact.pick({ id: true, version: true, hash: true, kind: true, name: true });
export type ArtifactRef = z.infer<typeof ArtifactRef>;

export function createArtifact(fields: Omit<Artifact, "hash">): Artifact {
  return { ...fields, hash: digest(fields.content) };
}

export function refTo({ id, version, hash, kind, name }: Artifact): ArtifactRef {
  return { id, version, hash, kind, name };
}

export function latestVersion(artifacts: readonly Artifact[], id: string): Artifact | undefined {
  return artifacts.findLast((artifact) => artifact.id === id);
}

/** The next version of a draft, or nothing if `content` is what it says already. */
export function nextVersion(
  { artifacts, messages }: { artifacts: readonly Artifact[]; messages: readonly unknown[] },
  draft: Pick<Artifact, "name" | "content" | "author" | "observedAt">,
): Artifact | undefined {
  const latest = latestVersion(artifacts, draft.name);
  if (latest?.content === draft.content) return undefined;
  const version = (latest?.version ?? 0) + 1;
  return createArtifact({
    ...draft,
    id: draft.name,
    version,
    kind: "draft",
    args: "",
    position: messages.length,
  });
}

/** The latest version of each artifact. */
export function latestVersions(artifacts: readonly Artifact[]): Artifact[] {
  return [...new Map(artifacts.map((artifact) => [artifact.id, artifact])).values()];
}

export function latestDrafts(artifacts: readonly Artifact[]): Artifact[] {
  return latestVersions(artifacts.filter(({ kind }) => kind === "draft"));
}
