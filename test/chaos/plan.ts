import fc from "fast-check";
import { REMOTE_AMOUNT } from "./workflows.js";

const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, value]) => ({ weight, arbitrary: fc.constant(value) })));

/** More than one decision is a race. */
const race = weighted(
  [8, ["approve"]],
  [1, ["reject"]],
  [2, ["approve", "approve"]],
  [1, ["approve", "reject"]],
);

const hang = (...ends) =>
  fc.record({
    at: fc.constantFrom("tool", "precondition", "before-effect", "after-effect"),
    until: fc.constantFrom(...ends),
  });
const cancel = (moments, max) => fc.record({ on: fc.constantFrom(...moments), afterMs: fc.nat(max) });
const none = fc.constant(null);
const cancelAnyTime = fc.oneof(cancel(["start"], 2000), cancel(["first approval", "second approval"], 600));

const sessionOf = (weight, own) => ({
  weight,
  arbitrary: fc.record({
    workflow: fc.constant("payout"),
    effect: weighted([2, "wire"], [1, "refund"]),
    amount: weighted([2, 30], [1, 500]),
    decisions: fc.record({ first: race, second: race }),
    /** None is a sender that crashed after storing its request. */
    jobs: weighted([17, 1], [1, 0], [2, 2]),
    hang: none,
    cancel: none,
    ...own,
  }),
});
const remote = {
  workflow: fc.constant("desk"),
  effect: fc.constant("wire"),
  amount: fc.constant(REMOTE_AMOUNT),
};

const session = fc.oneof(
  sessionOf(7, {}),
  sessionOf(4, { hang: hang("never", "overdue") }),
  sessionOf(3, { hang: hang("never", "cancelled", "cancelled"), cancel: cancel(["hang"], 100) }),
  sessionOf(2, { cancel: cancelAnyTime }),
  sessionOf(2, remote),
  sessionOf(2, { ...remote, cancel: cancelAnyTime }),
);

/** All that the seed decides: what happens to each session, and which fault comes after how many have ended. */
export function planFor({ seed, sessions, workers, kills, drops, restarts, remoteKills }) {
  const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });
  const kinds = Object.entries({
    kill: kills,
    drop: drops,
    restart: restarts,
    killRemote: remoteKills,
  }).flatMap(([kind, count]) => Array(count).fill(kind));
  // The last fifth is left out, so that there is work for a fault to land in.
  const fault = fc.record({
    after: fc.integer({ min: 1, max: Math.ceil(sessions * 0.8) }),
    worker: fc.nat(workers - 1),
  });
  return {
    sessions: draw(session, sessions).map((each, index) => ({ ...each, id: `c${index}` })),
    faults: draw(fault, kinds.length)
      .map((each, index) => ({ ...each, kind: kinds[index] }))
      .sort((a, b) => a.after - b.after),
  };
}
