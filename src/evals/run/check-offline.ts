import { InputError } from "../../contracts/errors.js";
import { partsOf } from "../../graph/options.js";
import { checkModels } from "../../runtime/check-models.js";
import { memoryStorage } from "../../runtime/storage/memory-storage.js";
import { refit } from "./refit.js";
import type { Experiment } from "./run-trials.js";

/** Refuses cases that nobody could answer. A replay with no model scores only contexts, and needs no answers. */
export function checkOffline({ dataset: { kind, workflow }, responder }: Experiment): void {
  if (kind === "simulation" && responder.model === null && !responder.isGold) {
    throw new InputError(
      "A simulation needs a model to play the user. Set OPENAI_API_KEY or OPENAI_BASE_URL, or pass --batch or --gold.",
    );
  }
  if (responder.model !== null || kind !== "suite" || !workflow) return;
  // Offline, not even a role's own model is called.
  const unaided = refit(workflow, { role: (role) => ({ ...role, model: undefined }) });
  checkModels(partsOf(unaided, { claims: memoryStorage().claims }));
}
