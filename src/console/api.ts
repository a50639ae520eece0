import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { Decision } from "../contracts/decision.js";
import { InputError, messageOf, parseInput } from "../contracts/errors.js";
import { parseUnrounded } from "../contracts/json.js";
import { FailuresQuery } from "../runtime/failures.js";
import { MetricsQuery } from "../runtime/metrics.js";
import type { Env, Outcome } from "./access.js";
import { limitBody } from "./guards.js";
import { InboxFilter, queryOf, SessionFilter } from "./queries.js";
import { serveAttachment } from "./serve-attachment.js";

const NewSession = z.strictObject({
  workflow: z.string(),
  messages: z.array(z.unknown()),
  context: z.unknown().optional(),
  sessionId: z.string().optional(),
});

const NewMessage = z
  .strictObject({ text: z.string().optional(), content: z.array(z.unknown()).optional() })
  .refine(
    ({ text, content }) => (text === undefined) !== (content === undefined),
    "give either text or content",
  );

/** Every path and key here is a promise to callers: see docs/api.md. */
export const api = new Hono<Env>()
  .use(limitBody(16))

  .get("/sessions", async (c) => json(c, await c.var.access.sessions(queryOf(c, SessionFilter))))
  .post("/sessions", async (c) => {
    const { workflow, ...start } = await bodyOf(c, NewSession);
    return answer(c, await c.var.access.start(workflow, start));
  })
  .get("/sessions/:id", async (c) => json(c, await c.var.access.session(c.req.param("id"))))
  .post("/sessions/:id/messages", async (c) => {
    const { text = "", content } = await bodyOf(c, NewMessage);
    const key = c.req.header("Idempotency-Key");
    return answer(c, await c.var.access.send(c.req.param("id"), content ?? text, key));
  })
  .get("/sessions/:id/attachments/:hash", serveAttachment)
  .get("/sessions/:id/audit", async (c) => json(c, await c.var.access.audit(c.req.param("id"))))

  .get("/inbox", async (c) => json(c, await c.var.access.inbox(queryOf(c, InboxFilter))))
  .get("/questions/:id", async (c) => json(c, (await c.var.access.question(c.req.param("id"))).question))
  .post("/questions/:id/claim", async (c) => answer(c, await c.var.access.claim(c.req.param("id"))))
  .post("/questions/:id/release", async (c) => answer(c, await c.var.access.release(c.req.param("id"))))
  .post("/questions/:id/decision", async (c) => {
    const { access } = c.var;
    // The path names the question and the credential names the person, whatever the body says.
    const given = { escalationId: c.req.param("id"), by: access.approver.name };
    const decision = parseInput(Decision, { ...(await bodyOf(c, z.looseObject({}))), ...given }, "The body");
    return answer(c, await access.decide(decision.escalationId, () => decision));
  })

  .get("/metrics", async (c) => json(c, await c.var.access.metrics(queryOf(c, MetricsQuery))))
  .get("/failures", async (c) => json(c, await c.var.access.failures(queryOf(c, FailuresQuery))));

async function bodyOf<Body>(c: Context, schema: z.ZodType<Body>): Promise<Body> {
  if (!/^application\/json\b/i.test(c.req.header("Content-Type") ?? ""))
    throw new HTTPException(415, { message: "Send the body with `Content-Type: application/json`." });
  const body: unknown = await c.req
    .text()
    .then(parseUnrounded)
    .catch((error) => {
      throw new InputError(`The body is not JSON: ${messageOf(error)}`);
    });
  return parseInput(schema, body, "The body");
}

function answer(c: Context, outcome: Outcome): Response {
  return json(c, outcome, outcome.status === "queued" ? 202 : 200);
}

/** Hono works out a type for each body, and cannot for one that holds the recursive `Json`. */
function json(c: Context, body: object, status: 200 | 202 = 200): Response {
  return c.json(body, status);
}
