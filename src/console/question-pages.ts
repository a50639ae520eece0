import { type Context, Hono } from "hono";
import { messageOf, RefusedError } from "../contracts/errors.js";
import type { Escalation } from "../contracts/escalation.js";
import type { Workflow } from "../contracts/workflow.js";
import type { Env } from "./access.js";
import { statusOf } from "./errors.js";
import type { EditPreview } from "./forms/edit-preview.js";
import { readDecision } from "./forms/read-decision.js";
import { typedIn } from "./forms/read-fields.js";
import { limitBody } from "./guards.js";
import { KEPT } from "./sign-in/pages.js";
import { askToTakeClaim } from "./views/claim.js";
import type { Posted } from "./views/decide-card.js";
import { render } from "./views/layout.js";
import { questionUrl, sessionUrl } from "./views/parts.js";
import { questionPage } from "./views/question.js";

/** A question's page, and what its forms do. */
export const questionPages = new Hono<Env>()
  .get("/:id", async (c) => render(c, await showQuestion(c, c.req.param("id"))))
  .post("/:id", limitBody(4), async (c) => {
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
  });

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
    await access[type](id).catch((error) => {
      // A claim that is gone already, as after a double click, needs no releasing. The page shows who has it now.
      if (type !== "release" || !(error instanceof RefusedError)) throw error;
    });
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
