import { type Context, Hono } from "hono";
import { html } from "hono/html";
import type { z } from "zod";
import { FailuresQuery } from "../runtime/failures.js";
import { MetricsQuery } from "../runtime/metrics.js";
import type { Env } from "./access.js";
import { filterOf, InboxFilter, SessionFilter } from "./queries.js";
import { questionPages } from "./question-pages.js";
import { serveAttachment } from "./serve-attachment.js";
import { failuresPage } from "./views/failures.js";
import { historyPage } from "./views/history.js";
import { inboxPage } from "./views/inbox.js";
import { type Page, render } from "./views/layout.js";
import { leftOutPage } from "./views/left-out.js";
import { badFilter } from "./views/listing.js";
import { metricsPage } from "./views/metrics.js";
import { type Content, sessionUrl } from "./views/parts.js";
import { isUnderWay, receipt } from "./views/receipt.js";
import { sessionPage } from "./views/session.js";
import { sessionsPage } from "./views/sessions.js";

export const pages = new Hono<Env>()
  .get("/", (c) =>
    filtered(c, InboxFilter, async (filter) => {
      const { access } = c.var;
      const [query, found] = await pageOf(filter, (each) => access.inbox(each));
      return inboxPage(access, query, found, await receiptInInbox(c));
    }),
  )

  .route("/questions", questionPages)

  .get("/sessions", (c) =>
    filtered(c, SessionFilter, async (filter) =>
      sessionsPage(c.var.access, ...(await pageOf(filter, (each) => c.var.access.sessions(each)))),
    ),
  )
  .get("/sessions/:id", async (c) => {
    const session = await c.var.access.session(c.req.param("id"));
    const audit = await c.var.access.audit(session.sessionId);
    const decided = c.req.query("decided");
    // The page reloads only for someone who awaits their own decision, since a reload closes whatever a reader has opened.
    if (decided && isUnderWay(session)) c.header("Refresh", "2");
    return render(c, sessionPage(session, audit, decided, c.var.access.workflow(session.workflow)));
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
      failuresPage(c.var.access, ...(await pageOf(filter, (each) => c.var.access.failures(each)))),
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

/** Reads one page of a list. If the list has shrunk to less, as when its last question is decided, it reads the last. */
async function pageOf<Query extends { limit: number; offset: number }, Found extends { total: number }>(
  query: Query,
  read: (query: Query) => Promise<Found>,
): Promise<[Query, Found]> {
  const found = await read(query);
  if (query.offset === 0 || query.offset < found.total) return [query, found];
  const last = { ...query, offset: Math.max(Math.ceil(found.total / query.limit) - 1, 0) * query.limit };
  return [last, await read(last)];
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
