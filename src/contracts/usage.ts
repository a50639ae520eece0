import { z } from "zod";

/** What one model was used for, failed calls included. */
export const Usage = z.object({
  model: z.string(),
  calls: z.int(),
  inputTokens: z.int(),
  /** The part of `inputTokens` that the provider read from its cache. */
  cachedTokens: z.int(),
  /** The part of `inputTokens` that the provider wrote to its cache. Absent where it reported none. */
  cacheWriteTokens: z.int().optional(),
  outputTokens: z.int(),
  /** The provider gave no figures for some call, so its tokens were counted locally. */
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof Usage>;

export function totalTokens(usage: readonly Usage[]): number {
  return usage.reduce((sum, each) => sum + each.inputTokens + each.outputTokens, 0);
}
