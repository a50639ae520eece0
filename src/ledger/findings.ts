import type { LedgerEvent } from "../contracts/ledger-event.js";
import { type Attribution, attributionsIn } from "./attribution/attribution.js";
import { type Erasure, erasureIn } from "./events.js";
import { type EffectAccount, effectsIn } from "./replay/effects.js";
import type { HandoffAccount } from "./replay/handoff-account.js";
import { handoffsIn } from "./replay/handoffs.js";
import { type Replay, replay } from "./replay/replay.js";
import { runsIn } from "./replay/runs.js";

/** All that an audit draws from a ledger. */
export interface Findings extends Replay {
  handoffs: HandoffAccount[];
  effects: EffectAccount[];
  attributions: Attribution[];
  erased: Erasure;
}

/** Call this only on a chain that verifies, since an altered payload may have any shape. */
export function findingsIn(events: readonly LedgerEvent[]): Findings {
  const handoffs = handoffsIn(events);
  return {
    handoffs,
    effects: effectsIn(events, handoffs),
    ...replay(events),
    attributions: attributionsIn(events, runsIn(events, handoffs)),
    erased: erasureIn(events),
  };
}
