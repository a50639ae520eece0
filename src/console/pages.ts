import { type Context, Hono } from "hono";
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
import { InboxFilter, queryOf, SessionFilter } from "./queries.js";
import { serveAttachment } from "./serve-attachment.js";
import type { Posted } from "./views/decide.js";
import { failuresPage } from "./views/failures.js";
import { historyPage } from "./views/history.js";
import { inboxPage } from "./views/inbox.js";
import { render } from "./views/layout.js";
import { metricsPage } from "./views/metrics.js";
import { questionUrl, sessionUrl } from "./views/parts.js";
import { questionPage } from "./views/question.js";
import { isUnderWay } from "./views/receipt.js";
import { sessionPage } from "./views/session.js";
import { sessionsPage } from "./views/sessions.js";

export const pages = new Hono<Env>()
  .get("/", async (c) => {
    const filter = queryOf(c, InboxFilter);
    return render(c, inboxPage(c.var.access, filter, await c.var.access.inbox(filter)));
  })

  .get("/questions/:id", async (c) => render(c, await showQuestion(c, c.req.param("id"))))
  .post("/questions/:id", limitBody(4), async (c) => {
    const id = c.req.param("id");
    const typed = await typedIn(c);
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

  .get("/sessions", async (c) => {
    const filter = queryOf(c, SessionFilter);
    return render(c, sessionsPage(c.var.access, filter, await c.var.access.sessions(filter)));
  })
  .get("/sessions/:id", async (c) => {
    const session = await c.var.access.session(c.req.param("id"));
    const audit = await c.var.access.audit(session.sessionId);
    const decided = c.req.query("decided");
    // The page reloads only for someone who awaits their own decision, since a reload closes whatever a reader has opened.
    if (decided && isUnderWay(session)) c.header("Refresh", "2");
    return render(c, sessionPage(session, audit, decided));
  })
  .get("/sessions/:id/attachments/:hash", serveAttachment)
  .get("/sessions/:id/history", async (c) =>
    render(c, historyPage(await c.var.access.session(c.req.param("id")))),
  )

  .get("/metrics", async (c) =>
    render(c, metricsPage(c.var.access, await c.var.access.metrics(queryOf(c, MetricsQuery)))),
  )
  .get("/failures", async (c) => {
    const query = queryOf(c, FailuresQuery);
    return render(c, failuresPage(c.var.access, query, await c.var.access.failures(query)));
  });

async function showQuestion(c: Context<Env>, id: string, posted?: Posted) {
  const { access } = c.var;
  return questionPage(access, await access.question(id), posted);
}

/** Does what a form on a question's page asks, and says where to go next. An edit is first shown as it would run. */
async function act(c: Context<Env>, id: string, typed: URLSearchParams): Promise<string | EditPreview> {
  const { access } = c.var;
  const type = typed.get("type");
  if (type === "claim" || type === "renew") {
    await access[type](id);
    return questionUrl(id);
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
  return `${sessionUrl(sessionId)}?${new URLSearchParams({ decided: id })}`;
}
