import { expect, it, onTestFinished } from "vitest";
import { countTokens } from "../../src/packets/tokens.js";
import { openStorage } from "../../src/runtime/storage/storage.js";
import { supportStandIn } from "../../src/workflows/support/stand-in/rules.js";
import { support } from "../../src/workflows/support/workflow.js";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { sessionOf } from "../fixtures/team.js";

const TALK = [
  "Where is order A-1047?",
  "Thanks!",
  "When will order A-1052 come?",
  "Where is A-1041?",
  "Hello again.",
];

// On a server, since LangGraph's saver in memory reads every earlier checkpoint to load one.
it("a chat has prompts no larger at turn 100 than at turn 10, and budgets that start afresh", async () => {
  const storage = await openStorage({ databaseUrl: await freshDatabaseUrl() });
  onTestFinished(storage.close);
  const session = sessionOf(support, { rules: supportStandIn, storage });
  const largest = [];
  for (let turn = 0; turn < 100; turn += 1) {
    const text = TALK[turn % TALK.length];
    const { status } = await (turn === 0 ? session.start(text, { customerId: "c-207" }) : session.send(text));
    expect(status).toBe("done");
    largest.push(
      Math.max(...session.prompts.splice(0).map(({ system, user }) => countTokens(system + user))),
    );
  }

  expect(Math.max(...largest.slice(95))).toBeLessThanOrEqual(Math.max(...largest.slice(5, 10)));
});
