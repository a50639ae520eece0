import { expect, test } from "vitest";
import { api } from "../../src/console/api.js";
import { pages } from "../../src/console/pages.js";
import { consoleOf, payouts, posted } from "./console-of.js";

const { workflow } = payouts();
const routesOf = ({ routes }) => routes.filter(({ method }) => method !== "ALL");

test("no route answers without a credential", async () => {
  const { app, ask } = consoleOf(workflow);
  const question = await ask();
  const call = ({ method, path }, prefix = "") =>
    app.request(prefix + path.replace("/questions/:id", question).replace(":id", "s1"), {
      method,
      headers: { "Sec-Fetch-Site": "same-origin", Authorization: "Bearer wrong" },
    });

  for (const route of routesOf(api)) {
    const { status, headers } = await call(route, "/api");
    expect([route.path, status, headers.get("WWW-Authenticate")]).toEqual([route.path, 401, "Bearer"]);
  }
  for (const route of routesOf(pages)) {
    const answer = await call(route);
    if (route.method === "GET") expect(answer.headers.get("Location")).toMatch(/^\/sign-in\?/);
    else
      expect([answer.status, await answer.text()]).toEqual([
        401,
        expect.stringContaining("<h1>Sign in</h1>"),
      ]);
  }
});

test.each([
  [{ "Sec-Fetch-Site": "cross-site" }],
  [{ "Sec-Fetch-Site": "same-site" }],
  [{ Origin: "http://localhost:3000" }],
  [{ Origin: "null" }],
])("a POST with %j decides nothing, by form or by JSON", async (headers) => {
  const { request, ask, events } = consoleOf(workflow);
  const question = await ask();

  const form = await request(question, { ...posted({ type: "approve" }), headers });
  const json = await request(`/api${question}/decision`, {
    method: "POST",
    body: '{"type":"approve"}',
    headers: { ...headers, "Content-Type": "application/json" },
  });

  expect([form.status, json.status]).toEqual([403, 403]);
  expect(await events("decision.made")).toEqual([]);
});

test("a form must say that it comes from the console", async () => {
  const { request, ask } = consoleOf(workflow, { publicUrl: new URL("https://baton.example.com") });
  const question = await ask();
  const claim = async (headers) =>
    (await request(question, { ...posted({ type: "claim" }), headers })).status;

  expect(await claim({})).toBe(403);
  expect(await claim({ Origin: "http://localhost" })).toBe(303);
  expect(await claim({ Origin: "https://baton.example.com" })).toBe(303);
});

test.each([
  [{}, "127.0.0.1:4141", 200],
  [{}, "[::1]:4141", 200],
  [{}, "rebound.example.com:4141", 421],
  [{}, "127.0.0.1.example.com", 421],
  [{ publicUrl: new URL("https://baton.example.com") }, "baton.example.com", 200],
  [{ host: "0.0.0.0" }, "baton.internal", 200],
])("with %j, a request for the host %s gets %i", async (address, host, status) => {
  expect((await consoleOf(workflow, address).request(`http://${host}/api/inbox`)).status).toBe(status);
});

test("bodies are limited", async () => {
  const { api: call, page, ask } = consoleOf(workflow);
  const mebibytes = (count) => "x".repeat(count * 2 ** 20);

  expect((await call("/sessions", mebibytes(16))).status).toBe(413);
  expect((await page(await ask(), { type: "approve", reason: mebibytes(4) })).status).toBe(413);
  expect((await page("/sign-in", { token: mebibytes(8) })).status).toBe(413);
});

test.each(["/", "/sign-in", "/nothing", "/api/inbox"])(
  "%s allows no script, framing or caching",
  async (path) => {
    const { headers } = await consoleOf(workflow).request(path);

    expect(headers.get("Content-Security-Policy")).toMatch(
      /^default-src 'none';(?!.*(script|unsafe)).*ancestors 'none'/,
    );
    expect(headers.get("Cache-Control")).toBe("no-store");
  },
);
