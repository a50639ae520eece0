import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { mcpTools } from "../../src/mcp/index.js";
import { calling, chatOf } from "../fixtures/chat.js";

const TOOLS = ["look", "change"].map((name) => ({ name, inputSchema: { type: "object" } }));
const text = (words) => ({ type: "text", text: words });

/** An MCP server on Streamable HTTP, whose tools both give `result`. It lets a client cache its list of tools. */
async function httpServer(result) {
  const state = { calls: [], sessionId: randomUUID(), isDown: false, dropsCalls: false };
  const server = createServer(async (request, response) => {
    if (state.isDown) return response.writeHead(503).end();
    if (request.headers.authorization !== "Bearer token") return response.writeHead(401).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    const session = request.headers["mcp-session-id"];
    if (method !== "initialize" && session !== state.sessionId)
      return response.writeHead(session ? 404 : 400).end();
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") state.calls.push(params.name);
    if (method === "tools/call" && state.dropsCalls) return response.destroy();
    const serverInfo = { name: "depot", version: "1" };
    const results = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools: TOOLS, ttlMs: 3_600_000 },
      "tools/call": result,
    };
    response
      .writeHead(200, { "content-type": "application/json", "mcp-session-id": state.sessionId })
      .end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/s/secret-part/mcp` });
}

async function chatWith(result = { content: [text("Van 62.")] }) {
  const server = await httpServer(result);
  const connection = { url: server.url, headers: { Authorization: "Bearer token" } };
  const depot = await mcpTools("depot", connection, { readOnly: ["look"] });
  onTestFinished(depot.close);
  const roles = { clerk: { purpose: "Help.", ...depot } };
  return { server, chat: await chatOf(defineWorkflow({ name: "desk", roles })) };
}

test.each([
  ["text", { content: [text("Van 62.")] }, "Van 62."],
  [
    "an embedded resource",
    { content: [text("Found."), { type: "resource", resource: { uri: "depot://a", text: "Van 62." } }] },
    "Found.\nVan 62.",
  ],
  [
    "a link",
    { content: [{ type: "resource_link", uri: "depot://vans/62", name: "Van" }] },
    "depot://vans/62",
  ],
  ["structured content alone", { content: [], structuredContent: { van: 62 } }, '{"van":62}'],
])("a result that is %s reaches the model, from a tool and from an effect", async (_, result, shown) => {
  const { server, chat } = await chatWith(result);

  const { pending } = await chat.say("Change it.", calling("look"), calling("change"));
  expect.soft(chat.shown().at(-1)).toContain(shown);
  expect(server.calls).toEqual(["look"]);

  await chat.decide(pending[0], "approve", {}, "Done.");
  expect(chat.shown().at(-1)).toContain(shown);
  expect(server.calls).toEqual(["look", "change"]);
});

test("a server that has forgotten its session is connected to again, and the effect runs once", async () => {
  const { server, chat } = await chatWith();
  const { pending } = await chat.say("Change it.", calling("change"));
  server.sessionId = randomUUID();

  expect(await chat.decide(pending[0], "approve", {}, "Done.")).toMatchObject({ status: "done" });
  expect(server.calls).toEqual(["change"]);
});

test("an effect whose answer is lost is in doubt, and is not sent again", async () => {
  const { server, chat } = await chatWith();
  const { pending } = await chat.say("Change it.", calling("change"));
  server.dropsCalls = true;

  expect((await chat.decide(pending[0], "approve", {})).pending).toMatchObject([{ reason: "in_doubt" }]);
  expect(server.calls).toEqual(["change"]);
});

test("a server that is down is named to the model and the ledger without the path of its URL", async () => {
  const { server, chat } = await chatWith();
  server.isDown = true;
  await chat.say("Look.", calling("look"), "It is down.");

  expect(chat.shown().at(-1)).toMatch(/depot.*503/s);
  expect(JSON.stringify([chat.bodies(), await chat.session.runtime().audit("s1")])).not.toContain("secret");
});

test("a refused token stops the workflow from loading", async () => {
  const { url } = await httpServer({});

  await expect(mcpTools("depot", { url })).rejects.toThrow(/Authentication failed.*depot/);
});
