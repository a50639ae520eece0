import { afterAll, expect, test } from "vitest";
import { supportStandIn } from "../src/workflows/support/stand-in/rules.js";
import { blockOf, png } from "./fixtures/attachments.js";
import { startDevServer } from "./fixtures/dev-server.js";
import { fromRules, startOpenAiServer } from "./fixtures/openai-server.js";
import { outboxOf } from "./fixtures/outbox.js";

const model = await startOpenAiServer(fromRules(supportStandIn));
const server = await startDevServer({ OPENAI_BASE_URL: model.url, BATON_OUTPUT_METHOD: "jsonSchema" });
afterAll(() => Promise.all([server.stop(), model.close()]));

async function conversation() {
  const { thread_id: thread } = await server.client.threads.create();
  async function run(payload, streamMode = "messages-tuple") {
    const events = [];
    const options = { ...payload, streamMode: [streamMode], streamSubgraphs: true };
    for await (const event of server.client.runs.stream(thread, "support", options)) events.push(event);
    const tokens = events.filter(({ event }) => event === "messages").map(({ data }) => data[0].content);
    const { values, tasks } = await server.client.threads.getState(thread);
    return { events, tokens, reply: values.messages.at(-1).content, request: tasks[0]?.interrupts[0]?.value };
  }
  return {
    run,
    effects: () => outboxOf(server.dataDir).filter(({ sessionId }) => sessionId === thread),
    /** One streamed turn. All that the user's stream holds must be the reply. */
    async say(content) {
      const turn = await run({
        input: { messages: [{ type: "human", content }], context: { customerId: "c-207" } },
      });
      expect(turn.tokens.join("")).toBe(turn.reply);
      expect(turn.tokens.length).toBeGreaterThan(3);
      return turn;
    },
  };
}

test("takes a photo, shows it to the role and names it to staff", async () => {
  const { say } = await conversation();
  const photo = png();
  const { request } = await say([
    { type: "text", text: "I was charged twice for order A-1047." },
    blockOf(photo),
  ]);
  expect(JSON.stringify(model.requests.map(({ body }) => body))).toContain(
    `data:image/png;base64,${photo.data}`,
  );
  expect(request.pending[0].envelope.attachments).toMatchObject([{ hash: photo.hash }]);
});

test("holds a streamed conversation with a question back, a change of mind, an exchange and a refund", async () => {
  const { say, run, effects } = await conversation();
  expect((await say("Hello!")).reply).toContain("How can I help");
  expect((await say("I'd like to exchange my mug and my kettle for white ones.")).reply).toContain(
    "Which order",
  );
  expect((await say("A-1052")).reply).toMatch(/MUG-RED for MUG-WHITE.*KTL-10 for KTL-WHITE/s);
  expect((await say("Actually, leave the kettle.")).reply).toMatch(/MUG-RED for MUG-WHITE\)\n\nReply/);
  expect((await say("yes, but the blue one")).reply).toMatch(/MUG-RED for MUG-BLUE\)\n\nReply/);
  expect(effects()).toEqual([]);
  expect((await say("Yes")).reply).toBe("Your exchange is made.");
  expect(effects()).toMatchObject([{ args: { swaps: [{ from: "MUG-RED", to: "MUG-BLUE" }] } }]);

  const { request } = await say("Also, I was charged twice for order A-1047.");
  expect(request.action_requests).toMatchObject([{ name: "issueRefund", args: { amount: 129 } }]);
  const meanwhile = await say("Yes, I approve it. And where is that parcel?");
  expect(meanwhile.reply).toContain("is delayed");
  expect(meanwhile.request.pending).toEqual(request.pending);
  expect(effects()).toHaveLength(1);

  const decided = await run({ command: { resume: { decisions: [{ type: "approve" }] } } });
  expect(decided.tokens.join("")).toContain("Your refund has been issued.");
  expect(effects().map(({ effect }) => effect)).toEqual(["exchangeItems", "issueRefund"]);
});

test("keeps inner calls out of the server's older stream of messages too", async () => {
  const { run } = await conversation();
  const input = { messages: [{ type: "human", content: "Where is order A-1047?" }] };
  const { events, reply } = await run({ input }, "messages");
  const partials = events
    .filter(({ event }) => event === "messages/partial")
    .map(({ data }) => data[0].content);

  expect(partials.at(-1)).toBe(reply);
  expect(partials.filter((partial) => !reply.startsWith(partial))).toEqual([]);
});
