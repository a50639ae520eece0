import { describe, expect, it, onTestFinished } from "vitest";
import { checkModel } from "../../../src/cli/doctor/check-model.js";
import { defineWorkflow } from "../../../src/index.js";
import { freshDataDir } from "../../fixtures/databases.js";
import { startOpenAiServer } from "../../fixtures/openai-server.js";
import { commandLine } from "../baton.js";

const dutiful = ({ prompt: { calls } }) =>
  calls.length > 0
    ? { output: { code: calls[0].result } }
    : { calls: [{ name: "read_code", args: { door: "front" } }] };

const taking =
  (...methods) =>
  (request) =>
    methods.includes(request.method) ? dutiful(request) : { status: 400, message: "Unsupported parameter" };

async function examine(respond, env = {}) {
  const server = await startOpenAiServer(respond);
  onTestFinished(server.close);
  return { ...(await checkModel({ OPENAI_BASE_URL: server.url, ...env })), calls: server.requests.length };
}

describe("the check of the model", () => {
  it("passes the method that is set in two calls, and tries no other", async () => {
    expect(await examine(dutiful)).toMatchObject({ status: "ok", outputMethod: "functionCalling", calls: 2 });
  });

  it.each(["jsonSchema", "jsonMode", "prompt"])("finds that a server takes only %s", async (method) => {
    const found = await examine(taking(method));

    expect(found).toMatchObject({ status: "failed", outputMethod: method });
    expect(found.says).toContain(`Set BATON_OUTPUT_METHOD=${method}.`);
    expect((await examine(taking(method), { BATON_OUTPUT_METHOD: method })).status).toBe("ok");
  });

  it.each(["claude-sonnet-5", "antropic:claude-sonnet-5"])("says why %s alone is not used", async (name) => {
    const { says } = await checkModel({ BATON_MODEL: name });

    expect(says).toContain(`BATON_MODEL "${name}" names no provider`);
  });

  it("prefers a method by which the model also calls tools", async () => {
    const found = await examine((request) =>
      request.method === "jsonMode" ? dutiful(request) : { output: { code: "guessed" } },
    );

    expect(found.outputMethod).toBe("jsonMode");
  });

  it("says so if the model never uses a tool", async () => {
    const found = await examine(() => ({ output: { code: "guessed" } }));

    expect(found).toMatchObject({ status: "note", says: expect.stringContaining("used no tool") });
  });

  it("stops at a refused key, names the setting, and does not show the key", async () => {
    const found = await examine(() => ({ status: 401, message: "Bad key secret-1" }), {
      OPENAI_API_KEY: "secret-1",
    });

    expect(found).toMatchObject({
      status: "failed",
      calls: 1,
      says: expect.stringContaining("Check OPENAI_API_KEY"),
    });
    expect(found.says).not.toContain("secret-1");
  });

  it.each([
    ["model 'llama3-groq-tool-use' not found", /no such model.*Check BATON_MODEL/],
    ["404 page not found", /Check OPENAI_BASE_URL.*\/v1/],
  ])("stops at a 404 of %j, and names the setting", async (message, advice) => {
    const found = await examine(() => ({ status: 404, message }));

    expect(found).toMatchObject({ status: "failed", calls: 1, says: expect.stringMatching(advice) });
  });

  it("goes on after a 404 that is about tools", async () => {
    const found = await examine((request) =>
      request.body.tools ? { status: 404, message: "No endpoints support tool use" } : dutiful(request),
    );

    expect(found.outputMethod).toBe("jsonMode");
  });

  it("gives each method's fault if none works, and does not send the user round them again", async () => {
    const { status, says } = await examine(({ body }) =>
      body.tools ? { status: 400, message: "m does not support tools" } : { text: "" },
    );

    expect(status).toBe("failed");
    expect(says).toMatch(
      /another BATON_MODEL.\nBy functionCalling: .*support tools.*By prompt: .*it is empty/s,
    );
    expect(says).not.toContain("BATON_OUTPUT_METHOD");
  });
});

it("names the workflows that have no stand-in while no model is set", async () => {
  const bare = defineWorkflow({ name: "library", roles: { desk: { purpose: "Lend books." } } });
  const { says } = await checkModel({}, [bare, { ...bare, name: "shop", standIn: () => ({ text: "Hi." }) }]);
  expect(says).toContain("There is no stand-in for library.");
});

describe("baton doctor", () => {
  it("passes with nothing set, and says that the stand-in will run", async () => {
    const { json } = await commandLine({ BATON_DATA_DIR: await freshDataDir() });

    expect(await json("doctor")).toMatchObject({
      ok: true,
      checks: {
        node: { status: "ok" },
        database: { status: "ok", says: expect.stringContaining("up to date") },
        model: { status: "note", says: expect.stringContaining("stand-in") },
      },
    });
  });

  it("notes an approver whose authority is in a workflow that does not exist", async () => {
    const approvers = [{ name: "mira", token: "t".repeat(24), workflows: ["suport"] }];
    const { baton } = await commandLine({
      BATON_APPROVERS: JSON.stringify(approvers),
      DATABASE_URL: "mysql://x",
    });

    expect((await baton("doctor")).stdout).toMatch(
      /note +approvers +mira has authority in "suport", and there/,
    );
  });

  it("reports every setting that is wrong in one run, and exits with 1", async () => {
    const { baton } = await commandLine({
      DATABASE_URL: "mysql://x",
      OPENAI_BASE_URL: "nowhere",
      BATON_APPROVERS: "[",
    });
    const { code, stdout } = await baton("doctor");

    expect(code).toBe(1);
    expect(stdout).toMatch(
      /failed +approvers +BATON_APPROVERS.*\nfailed +database +DATABASE_URL.*\nfailed +model .*OPENAI_BASE_URL/,
    );
  });
});
