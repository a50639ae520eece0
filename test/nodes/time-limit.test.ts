import { tool } from "@langchain/core/tools";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { calling, chatOf } from "../fixtures/chat.js";
import { inOrder, payment, proposing, sessionOf } from "../fixtures/team.js";
import { until } from "../fixtures/until.js";

const never = () => new Promise(() => {});

function desk({ effect = {}, role = {}, ...options }) {
  const { pay, paid } = payment(effect);
  const clerk = { purpose: "Pay.", proposes: [pay], run: inOrder(proposing(10), {}), ...role };
  const workflow = defineWorkflow({ name: "desk", roles: { clerk }, limits: { callWithin: "0.05s" } });
  const session = sessionOf(workflow, options);
  const approve = async () => session.decide((await session.start()).pending[0], "approve");
  const settled = async () => (await session.events("effect.settled")).map(({ effect }) => effect);
  return { session, paid, approve, settled };
}

describe("an effect that does not return", () => {
  it("is aborted, and is then in doubt and in the inbox", async () => {
    const run = vi.fn(never);
    const { session, approve } = desk({ effect: { run } });
    await approve();

    expect(run.mock.calls).toMatchObject([[{}, { signal: { aborted: true } }]]);
    expect(await session.runtime().inbox()).toMatchObject([
      { reason: "in_doubt", question: expect.stringContaining("because no answer came within 0.05s") },
    ]);
  });

  it("is tried again under the same key if it is idempotent", async () => {
    const run = vi.fn(inOrder(never, "paid"));
    const { approve, settled } = desk({ effect: { run, idempotent: true } });
    await approve();

    const [{ id, status }] = await settled();
    expect([status, ...run.mock.calls.map(([, call]) => call.idempotencyKey)]).toEqual(["done", id, id]);
  });

  it("makes its session due when it does report back, and its outcome ends the doubt", async () => {
    let report = (_) => {};
    const run = () => new Promise((resolve) => (report = resolve));
    const { session, approve, settled } = desk({ effect: { run } });
    await approve();
    report("paid at last");
    await until(async () => (await session.storage.sessions.due(["desk"], "2026-03-01T09:00:00Z")).length);

    expect(await session.runtime().work("s1")).toMatchObject({ status: "done", pending: [] });
    expect(await settled()).toMatchObject([
      { status: "in_doubt" },
      { status: "done", outcome: "paid at last" },
    ]);
  });
});

describe("the time limit on a workflow's other code", () => {
  it("tries a precondition again if it hangs", async () => {
    const { approve, paid } = desk({ effect: { precondition: inOrder(never, () => undefined) } });

    expect(await approve()).toMatchObject({ status: "done", pending: [] });
    expect(paid).toEqual([{ amount: 10 }]);
  });

  it("asks for a new approval if a precondition keeps hanging, and pays only on that", async () => {
    const precondition = inOrder(never, never, never, () => undefined);
    const role = { run: inOrder(proposing(10), proposing(10), {}) };
    const { session, approve, settled, paid } = desk({ effect: { precondition }, role });
    await approve();

    const inbox = await session.runtime().inbox();
    expect([inbox, paid]).toMatchObject([[{ reason: "approval" }], []]);
    expect(await settled()).toMatchObject([
      { status: "withdrawn", outcome: expect.stringContaining("no answer") },
    ]);
    expect(await session.decide(inbox[0], "approve")).toMatchObject({ status: "done", pending: [] });
    expect(paid).toEqual([{ amount: 10 }]);
  });

  it("leaves nothing in the inbox once a model has called again and the effect has run", async () => {
    const { pay, paid } = payment({
      risk: "harmless",
      precondition: inOrder(never, never, never, () => undefined),
    });
    const roles = { clerk: { purpose: "Pay.", proposes: [pay] } };
    const chat = await chatOf(defineWorkflow({ name: "desk", roles, limits: { callWithin: "0.05s" } }));
    const pays = calling("pay", { amount: 10 });

    expect(await chat.say("Pay.", pays, pays, "Paid.")).toMatchObject({ reply: "Paid.", pending: [] });
    expect(paid).toEqual([{ amount: 10 }]);
  });

  it("asks staff if the precondition of an effect that runs unasked never answers", async () => {
    const effect = { risk: "harmless", precondition: never };
    const { session, paid } = desk({ effect, role: { run: () => proposing(10) } });

    expect((await session.start()).pending).toMatchObject([{ reason: "stuck" }]);
    expect(paid).toEqual([]);
  });

  it("shows the user the exact arguments if a confirmation hangs", async () => {
    const { session } = desk({ effect: { confirmedBy: () => "user", confirmation: never } });

    expect((await session.start()).reply).toContain("- amount: 10");
  });

  it.each([
    ["check", { checks: [never] }],
    [
      "tool",
      {
        tools: [tool(never, { name: "look", description: "Look.", schema: z.object({}) })],
        run: (_, kit) => kit.call("look", {}),
      },
    ],
  ])("tries a task again if a %s hangs, and then asks staff", async (_, role) => {
    const { session } = desk({ role });

    expect((await session.start()).pending).toMatchObject([
      { reason: "stuck", question: expect.stringContaining("no answer came within") },
    ]);
    expect(await session.envelopes()).toHaveLength(3);
  });

  it("returns to the caller with a warning if onEscalation hangs", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());

    expect((await desk({ onEscalation: never }).session.start()).status).toBe("waiting");
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/onEscalation failed.*no answer/));
  });
});
