import { textOf } from "../../src/contracts/json.js";
import { compilePacket } from "../../src/packets/compile.js";
import { artifactsIn } from "../../src/packets/history.js";

export const NOW = "2026-03-02T12:00:00.000Z";
export const EARLIER = "2026-03-02T11:00:00.000Z";

export const user = (text) => ({ role: "user", text });
export const assistant = (text) => ({ role: "assistant", text });

/** A tool call and its result: two messages. */
export const call = (name, args, result) => [
  { role: "assistant", text: "", toolCalls: [{ id: "", name, args: JSON.stringify(args) }] },
  { role: "tool", text: typeof result === "string" ? result : JSON.stringify(result) },
];

export const fact = (key, value, fields = {}) => ({
  id: `${key}=${textOf(value)}`,
  key,
  subject: null,
  value,
  standing: "stated",
  source: { kind: "context", id: "caller" },
  observedAt: EARLIER,
  expiresAt: null,
  supersedes: [],
  ...fields,
});

export const tool = (name, ...parameters) => ({
  name,
  description: "",
  parameters: { type: "object", properties: Object.fromEntries(parameters.map((each) => [each, {}])) },
});

export function memoryOf(history, facts = [], artifacts = []) {
  const messages = history.flat();
  return { messages, facts, artifacts: [...artifactsIn(messages, NOW), ...artifacts] };
}

export function compile(history, { facts, artifacts, required = [], optional = ["*"], ...request } = {}) {
  return compilePacket({
    memory: memoryOf(history, facts, artifacts),
    goal: "",
    tools: [],
    needs: { required, optional },
    mustCarry: [],
    budget: 800,
    now: NOW,
    ...request,
  });
}

/** A model-written ticket with asides, a settled side question and a corrected order number. */
export const ticket = [
  { role: "system", text: "You are the helpful agent of Acme. Refund orders that were charged twice." },
  user("Hello! I think I was charged twice for my espresso grinder. The order number is KD-4410."),
  assistant("I'm sorry about that. Could you give me your email address?"),
  user("It's ines@example.com. We just got back from two weeks in Sardinia, so I only saw it today."),
  assistant("I hope Sardinia was lovely! Let me check order KD-4410."),
  call("look_up_order", { orderId: "KD-4410" }, { orderId: "KD-4410", item: "Tea towels", total: 12.5 }),
  user("While you look, can you take me off the newsletter? It comes far too often."),
  call("newsletter_settings", { email: "ines@example.com" }, { email: "ines@example.com", list: "weekly" }),
  assistant("Done, you are unsubscribed from the weekly newsletter. Order KD-4410 is for tea towels."),
  user("Sorry, my cat Biscuit walked over the keyboard. The order is KD-4401, not KD-4410."),
  call("look_up_order", { orderId: "KD-4401" }, { orderId: "KD-4401", item: "Espresso grinder", total: 189 }),
  call("list_charges", { orderId: "KD-4401" }, [
    { chargeId: "ch_7001", amount: 189, card: "visa 4242" },
    { chargeId: "ch_7002", amount: 189, card: "visa 4242" },
  ]),
  user("I want a refund to my card, not a voucher. Biscuit is now asleep on the radiator."),
  assistant("Glad that Biscuit is comfortable! I can refund the second charge of $189. Shall I go ahead?"),
  user("Yes please."),
];

export const ticketFacts = [
  fact("request.orderId", "KD-4410", {
    source: { kind: "message", id: "m2", quote: "The order number is KD-4410" },
  }),
  fact("customer.email", "ines@example.com"),
  fact("request.orderId", "KD-4401", { supersedes: ["request.orderId=KD-4410"] }),
];

/** So many turns about nothing that matters, each with words of its own. */
export const smallTalk = (turns) =>
  Array.from({ length: turns }, (_, at) => {
    const sight = ["fountain", "orchard", "belfry", "quarry", "viaduct", "windmill"][at % 6];
    return [user(`What about the ${sight}?`), assistant(`The ${sight} is worth a visit.`)];
  }).flat();
