import { readFileSync } from "node:fs";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { withAgent, withBaton } from "../../examples/guide/approve.js";
import config from "../../examples/guide/baton.config.js";
import { answer, openDesk, startChat } from "../../examples/guide/live.js";
import { packet } from "../../examples/guide/packet.js";
import { bikesDesk } from "../../examples/guide/workflows/bikes/desk.js";
import { bookings, findBooking, refunds } from "../../examples/guide/workflows/bikes/shop.js";
import { bikesTeam } from "../../examples/guide/workflows/bikes/team.js";
import { memoryStorage, modelsFromEnv, Runtime } from "../../src/index.js";
import { emptyDir } from "../fixtures/databases.js";
import { inTurn, startOpenAiServer } from "../fixtures/openai-server.js";
import { sessionOf } from "../fixtures/team.js";

const call = (name, args) => ({ calls: [{ name, args }] });
const REFUND = { bookingId: "BK-2041", amount: 180 };
const LOOKS_UP = call("lookUpBooking", { bookingId: "BK-2041" });
const REFUNDS = call("refundDeposit", REFUND);
const DONE = { text: "Your $180 is on its way." };
const CUSTOMER = { customerId: "c-7" };

const routesTo = (role) => ({ output: { handoffs: [{ role, goal: "Help." }], why: "It fits.", last: true } });
const finds = (bookingId) => ({
  output: { facts: bookingId ? [{ key: "request.bookingId", value: bookingId, quote: bookingId }] : [] },
});

const original = structuredClone(bookings);
beforeEach(() => {
  refunds.length = 0;
  bookings.splice(0, bookings.length, ...structuredClone(original));
});

async function serve(...replies) {
  const server = await startOpenAiServer(inTurn(...replies));
  onTestFinished(server.close);
  return { server, models: modelsFromEnv({ OPENAI_BASE_URL: server.url }) };
}

/** The desk, once its model has read the request, routed it and called for this refund. */
async function refunding(args, ...later) {
  const { bookingId } = args;
  const script = [call("lookUpBooking", { bookingId }), call("refundDeposit", args), ...later];
  const { server, models } = await serve(finds(bookingId), routesTo("payments"), ...script);
  const session = sessionOf(bikesDesk, { models });
  return { server, session, run: await session.start(`Please refund ${bookingId}.`, CUSTOMER) };
}

it("packs the booking without the small talk, as the guide shows it", () => {
  expect(packet.text).toContain("BK-2041");
  expect(packet.text).not.toMatch(/bakery|helmets/);
  expect(readFileSync("docs/guide/1-why-packets.md", "utf8")).toContain(`\`\`\`text\n${packet.text}\n\`\`\``);
});

it.each([
  ["createAgent", withAgent],
  ["Baton", withBaton],
])("%s refunds once, after the approval, in three model calls", async (_, play) => {
  const { server, models } = await serve(LOOKS_UP, REFUNDS, DONE);
  const reply = await play(models.default, async () => expect(refunds).toEqual([]));

  expect(reply).toBe(DONE.text);
  expect(refunds).toEqual([REFUND]);
  expect(server.requests).toHaveLength(3);
});

it("offers the refund to payments alone, which keeps the conversation once it has it", async () => {
  const handsOff = call("hand_off", { role: "payments", goal: "Refund the deposit of BK-2041." });
  const { server, models } = await serve(handsOff, LOOKS_UP, REFUNDS, DONE, { text: "You are welcome." });
  const session = sessionOf(bikesTeam, { models });
  const { pending } = await session.start("Please refund the deposit of BK-2041.");
  await session.decide(pending[0], "approve");
  await session.send("Thank you.");

  const mayRefund = ({ body }) => body.tools.some((tool) => tool.function.name === "refundDeposit");
  expect(server.requests.map(mayRefund)).toEqual([false, true, true, true, true]);
  expect(refunds).toEqual([REFUND]);
});

it.each(config.workflows)(
  "runs $name on the stand-in, and claims no refund that was rejected",
  async (workflow) => {
    const session = sessionOf(workflow);
    const context = workflow.name === bikesDesk.name ? CUSTOMER : {};
    const { pending } = await session.start("Please refund the deposit of BK-2041.", context);

    expect(pending).toMatchObject([{ effect: { name: "refundDeposit" } }]);
    expect((await session.decide(pending[0], "reject")).reply).toBe("Nothing was refunded.");
    expect(refunds).toEqual([]);
  },
);

it("asks for the booking number before payments starts", async () => {
  const { models } = await serve(finds(), routesTo("payments"));
  const { reply } = await sessionOf(bikesDesk, { models }).start("I want my deposit.", CUSTOMER);

  expect(reply).toBe("What is your booking number?");
});

it("refuses an edit above the deposit, and pays a smaller one under a key", async () => {
  const { session, run } = await refunding(REFUND, DONE);
  const [question] = run.pending;

  await expect(session.decide(question, "edit", { args: { amount: 500 } })).rejects.toThrow("more than");
  await session.decide(question, "edit", { args: { amount: 60 } });
  expect(question.question).toBe("Refund $180 of the deposit for BK-2041?");
  expect(refunds).toEqual([{ ...REFUND, amount: 60, key: expect.any(String) }]);
});

it("neither shows nor refunds another customer's booking, even if staff approve", async () => {
  const { server, session, run } = await refunding({ bookingId: "BK-2063", amount: 150 }, { text: "Sorry." });
  await session.decide(run.pending[0], "approve");

  expect(JSON.stringify(server.requests)).not.toContain("road bike");
  expect(refunds).toEqual([]);
});

it("moves a booking on the customer's yes, with nothing for staff", async () => {
  const moves = call("moveBooking", { bookingId: "BK-2057", day: "Sunday" });
  const { models } = await serve(finds("BK-2057"), routesTo("bookings"), moves, { text: "It is moved." });
  const session = sessionOf(bikesDesk, { models });
  const asked = await session.start("Move BK-2057 to Sunday, please.", CUSTOMER);

  expect(asked).toMatchObject({ pending: [], reply: expect.stringContaining("move BK-2057 to Sunday?") });
  expect(findBooking("BK-2057").day).toBe("Friday");
  expect((await session.send("yes")).reply).toBe("It is moved.");
  expect(findBooking("BK-2057").day).toBe("Sunday");
});

it("tells staff of a refund, keeps it through a restart, and streams the next reply", async () => {
  const welcome = { text: "You are welcome." };
  const { server } = await serve(finds("BK-2041"), routesTo("payments"), LOOKS_UP, REFUNDS, DONE, welcome);
  vi.stubEnv("OPENAI_BASE_URL", server.url);
  const [database, tellStaff] = [{ dataDir: await emptyDir() }, vi.fn()];
  const before = await openDesk(database, tellStaff);
  const { sessionId } = await startChat(before.runtime, "c-7", "Please refund BK-2041.");
  await before.close();

  const { runtime, close } = await openDesk(database, tellStaff);
  onTestFinished(close);
  await runtime.decide({ type: "approve", escalationId: tellStaff.mock.calls[0][0].id, by: "dana" });
  let words = "";
  for await (const piece of answer(runtime, sessionId, "Thank you.")) words += piece;

  expect(refunds).toMatchObject([REFUND]);
  expect(words).toBe(welcome.text);
});

it("the desk's stand-in refunds a deposit, and moves a booking on the customer's yes", async () => {
  const desk = config.workflows.find(({ name }) => name === "bikes-desk");
  const runtime = new Runtime({ workflows: [desk], storage: memoryStorage() });
  const say = (content) =>
    runtime.start("bikes-desk", { messages: [{ role: "user", content }], context: CUSTOMER });

  const [{ id: escalationId }] = (await say("Please refund the deposit of BK-2041.")).pending;
  await runtime.decide({ type: "approve", escalationId, by: "dana" });
  const asked = await say("Move BK-2057 to Sunday");
  const moved = await runtime.send(asked.sessionId, "yes");

  expect(refunds).toMatchObject([REFUND]);
  expect(asked.reply).toContain("Shall I move BK-2057 to Sunday?");
  expect(moved.reply).toBe("BK-2057 is now for Sunday.");
});
