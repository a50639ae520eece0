import { ONE_APPROVER_UP_TO } from "./workflows.js";

/** Says what is wrong with each session, and with those that it set off at the bank. */
export async function* faultsIn(plans, people) {
  const { runtime, storage, fleet, accepted, doubted, cancelled, outbox, steps } = people;
  const recordOf = async (id, plan) => ({
    id,
    plan,
    status: (await storage.sessions.find(id)).status,
    ...(await runtime.audit(id)),
    paid: outbox.of(id).length,
    steps: steps.of(id),
    accepted: accepted.get(id) ?? [],
    doubt: doubted.get(id),
    // The bank hears of a cancellation some time after it is stored, and before the call returns.
    cancelled: cancelled.has(plan.id) && {
      ...cancelled.get(plan.id),
      ...(id !== plan.id && { stored: Infinity }),
    },
  });

  const atBank = new Map(plans.map((plan) => [plan, []]));
  const sql = "SELECT DISTINCT session_id AS id FROM baton.requests WHERE session_id LIKE 'a2a-%'";
  for (const { id } of await fleet.server.query(sql)) atBank.get(await people.planOf(id)).push(id);

  for (const [plan, ids] of atBank) {
    if (!(await storage.sessions.find(plan.id))) yield `${plan.id} is lost`;
    else {
      const [own, ...remote] = await Promise.all([plan.id, ...ids].map((id) => recordOf(id, plan)));
      yield* faultsOf(own, remote);
    }
  }
}

/** Effects are counted in the outbox, approvals by their receipts, and what ran by the workflow's own notes. */
export function faultsOf(own, remote = []) {
  const named = (name, ...tables) =>
    tables.flatMap(Object.entries).flatMap(([fault, holds]) => (holds ? `${name} ${fault}` : []));
  return [
    ...named(own.id, ofSession(own), own.plan.workflow === "desk" ? ofCaller(own, remote) : ofPayment(own)),
    ...remote.flatMap((each) => named(`${own.id}'s ${each.id}`, ofSession(each), ofPayment(each))),
  ];
}

const eventsOf = ({ events }, type) => events.filter((event) => event.type === type);
const isRejected = ({ accepted }) => accepted.some(({ type }) => type === "reject");

function ofSession(record) {
  const { id, plan, status, events, problem, cancelled } = record;
  const isOwn = id === plan.id;
  const mayEndAs = cancelled
    ? ["cancelled", !isOwn && "done"]
    : ["done", isOwn && plan.workflow === "desk" && "failed"];
  const [end] = eventsOf(record, "session.cancelled");
  const once = ["turn.started", "intake.read", "effect.proposed", "session.cancelled"];
  return {
    [`is stuck as ${status}`]: !mayEndAs.includes(status),
    [`has a broken chain: ${problem}`]: problem,
    "has a doubled event": once.some((type) => eventsOf(record, type).length > 1),
    [`could not be cancelled: ${cancelled?.refusal}`]: isOwn && cancelled && !cancelled.returned,
    "handed off after its cancellation":
      end && events.some(({ type, sequence }) => type === "handoff.sent" && sequence > end.sequence),
  };
}

function ofCaller({ status, cancelled }, remote) {
  return {
    [`set off ${remote.length} remote tasks`]: remote.length > 1 || (remote.length === 0 && !cancelled),
    "failed, though the bank did not say no": status === "failed" && !remote.some(isRejected),
  };
}

function ofPayment(record) {
  const { plan, paid, steps, accepted, doubt, cancelled } = record;
  const approvers = new Set(accepted.flatMap(({ type, by }) => (type === "approve" ? by : [])));
  const needed = plan.amount > ONE_APPROVER_UP_TO ? 2 : 1;
  const isApproved = approvers.size >= needed && !isRejected(record);
  const recorded = eventsOf(record, "decision.made")
    .map(({ payload }) => payload.decision)
    .filter(({ type, by }) => type !== "answer" && by !== "supervisor");
  const inWords = (decisions) => decisions.map(({ type, by }) => `${by} ${type}`).join();
  const ended = eventsOf(record, "effect.settled").at(-1)?.payload.effect;

  const started = steps.find(({ step }) => step === "before-effect");
  // The precondition is the last of a workflow's code to run before the effect is claimed.
  const cleared = steps.findLast(
    ({ step, pid, at }) => step === "past precondition" && pid === started?.pid && at <= started.at,
  );
  const timedOut = (why) => why?.includes("no answer came");
  const isExcused = doubt || cancelled;
  return {
    [`was paid ${paid} times`]: paid > 1,
    [`ran with ${approvers.size} of ${needed} approvers`]: (started || paid > 0) && !isApproved,
    "ended with no decision": !isApproved && !isRejected(record) && !cancelled,
    "was approved and not paid, and nobody was asked": isApproved && paid === 0 && !isExcused,
    "was in doubt over an idempotent effect":
      plan.effect === "refund" && doubt && !cancelled && !timedOut(doubt),
    // A cancellation may overtake a stored decision, which frees its place for another. But then nothing may run.
    "had two winning decisions":
      !(cancelled && !started) && new Set(accepted.map((each) => each.escalationId)).size < accepted.length,
    "has a ledger that names other decisions":
      inWords(recorded) !== inWords(cancelled && !started ? accepted.slice(0, recorded.length) : accepted),
    "has a ledger that disagrees with the outbox": (ended?.status === "done") !== paid > 0,
    "started its effect after its cancellation":
      cancelled && (started?.at > cancelled.returned || cleared?.at >= cancelled.stored),
  };
}
