import { type Context, Hono } from "hono";
import { html } from "hono/html";
import type { z } from "zod";
import { messageOf, RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { Workflow } from "../contracts/workflow.js";
import { FailuresQuery } from "../runtime/failures.js";
import { MetricsQuery } from "../runtime/metrics.js";
import type { Env } from "./access.js";
import { statusOf } from "./errors.js";
import type { EditPreview } from "./forms/edit-preview.js";
import { readDecision } from "./forms/read-decision.js";
import { typedIn } from "./forms/read-fields.js";
import { limitBody } from "./guards.js";
import { filterOf, InboxFilter, SessionFilter } from "./queries.js";
import { serveAttachment } from "./serve-attachment.js";
import { KEPT } from "./sign-in/pages.js";
import { askToTakeClaim } from "./views/claim.js";
import type { Posted } from "./views/decide.js";
import { failuresPage } from "./views/failures.js";
import { historyPage } from "./views/history.js";
import { inboxPage } from "./views/inbox.js";
import { type Page, render } from "./views/layout.js";
import { leftOutPage } from "./views/left-out.js";
import { badFilter } from "./views/listing.js";
import { metricsPage } from "./views/metrics.js";
import { type Content, questionUrl, sessionUrl } from "./views/parts.js";
import { questionPage } from "./views/question.js";
import { isUnderWay, receipt } from "./views/receipt.js";
import { sessionPage } from "./views/session.js";
import { sessionsPage } from "./views/sessions.js";

export const pages = new Hono<Env>()
  .get("/", (c) =>
    filtered(c, InboxFilter, async (filter) => {
      const { access } = c.var;
      let found = await access.inbox(filter);
      if (filter.offset > 0 && filter.offset >= found.total) {
        // The last question of the last page has been decided, so the page before is shown.
        filter.offset = Math.max(Math.ceil(found.total / filter.limit) - 1, 0) * filter.limit;
        found = await access.inbox(filter);
      }
      return inboxPage(access, filter, found, await receiptInInbox(c));
    }),
  )

  .get("/questions/:id", async (c) => render(c, await showQuestion(c, c.req.param("id"))))
  .post("/questions/:id", limitBody(4), async (c) => {
    const id = c.req.param("id");
    const typed = await typedIn(c);
    const kept = typed.get(KEPT);
    if (kept !== null) {
      const why = "Your sign-in had expired. What you typed is kept below: check it, and send it again.";
      return render(c, await showQuestion(c, id, { typed: new URLSearchParams(kept), why }));
    }
    if (typed.get("type") === "claim") {
      const { claimedBy, settled } = (await c.var.access.question(id)).question;
      const isAnothers =
        claimedBy && !settled && ![c.var.access.approver.name, typed.get("from")].includes(claimedBy);
      if (isAnothers) return render(c, askToTakeClaim(claimedBy), 409);
    }
    try {
      const next = await act(c, id, typed);
      if (typeof next === "string") return c.redirect(next, 303);
      return render(c, await showQuestion(c, id, { typed, preview: next }));
    } catch (error) {
      const status = statusOf(error);
      if (!status) throw error;
      return render(c, await showQuestion(c, id, { typed, why: messageOf(error) }), status);
    }
  })

  .get("/sessions", (c) =>
    filtered(c, SessionFilter, async (filter) =>
      sessionsPage(c.var.access, filter, await c.var.access.sessions(filter)),
    ),
  )
  .get("/sessions/:id", async (c) => {
    const session = await c.var.access.session(c.req.param("id"));
    const audit = await c.var.access.audit(session.sessionId);
    const decided = c.req.query("decided");
    // The page reloads only for someone who awaits their own decision, since a reload closes whatever a reader has opened.
    if (decided && isUnderWay(session)) c.header("Refresh", "2");
    const workflow = c.var.access.workflows.find(({ name }) => name === session.workflow);
    return render(c, sessionPage(session, audit, decided, workflow));
  })
  .get("/sessions/:id/attachments/:hash", serveAttachment)
  .get("/sessions/:id/left-out/:handoffId", async (c) => {
    const { id, handoffId } = c.req.param();
    return render(c, leftOutPage(id, handoffId, await c.var.access.leftOut(id, handoffId)));
  })
  .get("/sessions/:id/history", async (c) =>
    render(c, historyPage(await c.var.access.session(c.req.param("id")))),
  )

  .get("/metrics", (c) =>
    filtered(c, MetricsQuery, async (filter) =>
      metricsPage(c.var.access, await c.var.access.metrics(filter)),
    ),
  )
  .get("/failures", (c) =>
    filtered(c, FailuresQuery, async (filter) =>
      failuresPage(c.var.access, filter, await c.var.access.failures(filter)),
    ),
  );

/** Answers with a page that has a filter. If part of that cannot be used, the page says why, and still has its form. */
async function filtered<Schema extends z.ZodObject>(
  c: Context<Env>,
  schema: Schema,
  show: (filter: z.output<Schema>) => Promise<Page>,
) {
  const { filter, why } = filterOf(c, schema);
  const page = await show(filter);
  return why ? render(c, { ...page, body: html`${badFilter(why)}${page.body}` }, 400) : render(c, page);
}

/** What came of the decision from which someone has just returned to the inbox. */
async function receiptInInbox(c: Context<Env>): Promise<Content> {
  const { access } = c.var;
  const id = c.req.query("decided");
  if (!id) return null;
  const { question, events } = await access.question(id);
  const session = await access.session(question.sessionId);
  if (isUnderWay(session)) c.header("Refresh", "2");
  return receipt(
    session,
    events,
    id,
    html`<a class="button" href="${sessionUrl(session.sessionId)}">See the timeline</a>`,
  );
}

async function showQuestion(c: Context<Env>, id: string, posted?: Posted) {
  const { access } = c.var;
  const found = await access.question(id);
  const session = await access.session(found.question.sessionId);
  return questionPage(access, found, session, posted, c.req.query("inbox"));
}

/** Does what a form on a question's page asks, and says where to go next. An edit is first shown as it would run. */
async function act(c: Context<Env>, id: string, typed: URLSearchParams): Promise<string | EditPreview> {
  const { access } = c.var;
  const type = typed.get("type");
  // A link from the inbox carries the filter and the page that it was on.
  const inbox = c.req.query("inbox");
  if (type === "claim" || type === "release" || type === "renew") {
    await access[type](id);
    return questionUrl(id, inbox);
  }
  const read = (escalation: Escalation, workflow: Workflow) =>
    readDecision(typed, access.approver.name, escalation, workflow);
  const preview = typed.has("previewed") && (await access.preview(id, read));
  if (preview && preview.digest !== typed.get("previewed")) return preview;

  const { sessionId } = await access.decide(id, read).catch(async (error) => {
    // A double click posts a form twice, and the browser shows only the answer to the second.
    const session = error instanceof RefusedError && (await access.decidedAs(id, read));
    if (!session) throw error;
    return session;
  });
  const search = new URLSearchParams(inbox);
  search.set("decided", id);
  return `${inbox === undefined ? sessionUrl(sessionId) : "/"}?${search}`;
}
