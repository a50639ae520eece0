import { html } from "hono/html";
import type { Approver } from "../../contracts/approver.js";
import type { QuestionView } from "../../runtime/views.js";
import type { Access } from "../access.js";
import type { Page } from "./layout.js";
import { type Content, type Markup, tag } from "./parts.js";

export function claimTag(claimedBy: string, { name }: Approver): Markup {
  return tag("info", `Claimed by ${claimedBy === name ? "you" : claimedBy}`);
}

/** Who has taken a question up, and the button that claims or releases it. */
export function claiming({ claimedBy }: QuestionView, { approver }: Access): Content {
  const mayDecide = approver.may?.some((action) => action !== "converse" && action !== "delegate") ?? true;
  const button = (type: string, text: string) =>
    html`<button name="type" value="${type}" class="small">${text}</button>`;
  return html`<form method="post" class="aside">
    ${claimedBy && claimTag(claimedBy, approver)}
    ${
      claimedBy === approver.name
        ? button("release", "Release it")
        : mayDecide && button("claim", claimedBy ? "Claim it instead" : "Claim it")
    }
  </form>`;
}

/** The form names the claimant, so that it is asked again if a third person has claimed the question since. */
export function askToTakeClaim(claimedBy: string): Page {
  const body = html`<form method="post" class="card narrow stack">
    <h1>Take it from <bdi>${claimedBy}</bdi>?</h1>
    <p><bdi>${claimedBy}</bdi> has claimed this question, and may be working on it now. They will not be told.</p>
    <input type="hidden" name="from" value="${claimedBy}" />
    <p class="meta">
      <button name="type" value="claim" class="primary">Take it</button> <a class="button" href="">Leave it with them</a>
    </p>
  </form>`;
  return { title: "Take the claim?", section: "Inbox", body };
}
