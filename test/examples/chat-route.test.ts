import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { chatRoute } from "../../examples/chat-route.js";
import { memoryStorage, Runtime } from "../../src/index.js";
import { support } from "../../src/workflows/support/workflow.js";

async function served() {
  const runtime = new Runtime({ workflows: [support], storage: memoryStorage() });
  const server = createServer(chatRoute(runtime, (request) => request.headers["x-customer"])).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return async (body, customer = "c-207") => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}`, {
      method: "POST",
      headers: { "x-customer": customer },
      body: typeof body === "string" ? body : JSON.stringify({ chatId: "one", ...body }),
    });
    const events = [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) =>
      JSON.parse(data),
    );
    return { status: response.status, events, reply: events.map((event) => event.text ?? "").join("") };
  };
}

describe("the streaming route", () => {
  it("streams progress and the reply of each turn, and nothing that is meant for staff", async () => {
    const post = await served();
    expect((await post({ text: "I was charged twice.", first: true })).reply).toContain("Which order");
    const { events, reply } = await post({ text: "It is A-1047." });

    expect(reply).toBe("Your request is waiting for a member of staff.");
    expect(events[0]).toMatchObject({ type: "handoff", role: "billing" });
    expect(events.at(-1)).toEqual({ type: "end", status: "waiting" });
    expect(JSON.stringify(events)).not.toContain("pay-5231");
  });

  it("does not let one customer write to another's conversation", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const post = await served();
    await post({ text: "Hello.", first: true });

    expect((await post({ text: "Where is A-1047?" }, "c-311")).events).toEqual([{ type: "error" }]);
  });

  it.each([
    [401, { text: "Hi" }, ""],
    [400, "{", "c-207"],
    [413, { text: "x".repeat(20_000) }, "c-207"],
  ])("refuses with %i", async (status, body, customer) => {
    expect((await (await served())(body, customer)).status).toBe(status);
  });
});
