import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { sessionOf } from "../fixtures/team.js";

const workflow = defineWorkflow({
  name: "desk",
  context: z.object({ tenant: z.string().default("north"), token: z.string().optional() }),
  facts: { room: { schema: z.string() } },
  roles: {
    clerk: {
      purpose: "Book a room for the tenant.",
      needs: { required: ["context.tenant"] },
      run: ({ facts, context }) => ({ result: { facts, context }, reply: "Noted." }),
    },
  },
});
const nothing = () => ({ output: { facts: [] } });

describe("intake", () => {
  it("works with no model, from tool results and excerpts", async () => {
    const call = { id: "c1", type: "function", function: { name: "rooms", arguments: "{}" } };
    const { result } = await sessionOf(workflow).start([
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: "c1", content: '{"room":"Oak","seats":12}' },
      { role: "user", content: "Book the Oak room." },
    ]);

    expect(result.clerk.context).toMatch(/seats=12[\s\S]*Book the Oak room/);
  });

  it("shows each message to its model once, however long the history", async () => {
    const talk = Array.from({ length: 300 }, (_, index) => ({
      role: "user",
      content: `Note <${index}>. ${"la ".repeat(60)}`,
    }));
    const session = sessionOf(workflow, { rules: nothing });
    await session.start(talk);
    await session.send("Note <300>.");

    const seen = session.prompts.flatMap((prompt) => prompt.user.match(/<\d+>/g));
    expect(seen).toEqual(Array.from({ length: 301 }, (_, index) => `<${index}>`));
    expect(Math.max(...session.prompts.map((prompt) => prompt.user.length))).toBeLessThan(25_000);
  });

  it("goes on when its model fails, and reads those messages in the next turn", async () => {
    let works = false;
    const found = { key: "room", value: "Oak", quote: "the Oak room" };
    const rules = ({ user }) => ({
      output: works ? { facts: user.includes("Oak") ? [found] : [] } : { facts: 3 },
    });
    const session = sessionOf(workflow, { rules });
    expect((await session.start("Book the Oak room.")).status).toBe("done");
    works = true;

    expect((await session.send("Well?")).result.clerk.facts).toContainEqual(
      expect.objectContaining({ value: "Oak", standing: "stated" }),
    );
    expect((await session.events("intake.read")).map(({ failure }) => failure !== null)).toEqual([
      true,
      false,
    ]);
  });

  it("confirms the caller's context, and carries only the fields that a role needs", async () => {
    const { result } = await sessionOf(workflow).start("My tenant is south. What is my token?", {
      token: "secret-1",
    });

    expect(result.clerk.facts).toMatchObject([
      { key: "context.tenant", value: "north", standing: "confirmed" },
    ]);
    expect(result.clerk.context).not.toContain("secret-1");
  });
});
