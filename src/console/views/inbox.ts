import { html } from "hono/html";
import type { Unverified } from "../../runtime/read-verified.js";
import type { UrgentItem } from "../../runtime/runtime.js";
import type { Page as Listed } from "../../runtime/storage/database.js";
import type { Access } from "../access.js";
import type { InboxFilter } from "../queries.js";
import { deadlineTag, kindTags, limitTag, origin, REASONS, RISKS } from "./badges.js";
import { claimTag } from "./claim.js";
import { amountInWords } from "./evidence.js";
import { headingOf } from "./explain.js";
import type { Page } from "./layout.js";
import {
  filter,
  forWhom,
  heading,
  pager,
  searchBox,
  searchOf,
  unverifiedNotices,
  workflowFilter,
} from "./listing.js";
import { type Content, nothing, prose, questionUrl } from "./parts.js";
import { counted } from "./text.js";

const CLAIMANTS = { me: "Me", nobody: "Nobody" };

export function inboxPage(
  access: Access,
  query: InboxFilter,
  { items, total, unverified }: Listed<UrgentItem> & { unverified: Unverified[] },
  receipt: Content,
): Page {
  const { q, workflow, reason, risk, claimed } = query;
  const filters = [
    searchBox(q),
    workflowFilter(access, workflow),
    filter("Kind", "reason", Object.entries(REASONS), reason),
    filter("Risk", "risk", Object.entries(RISKS), risk),
    filter("Claimed by", "claimed", Object.entries(CLAIMANTS), claimed),
  ];
  const isNarrowed = [q, workflow, reason, risk, claimed].some(Boolean);
  const body = html`${heading("Inbox", `${counted(total, "question")}, by deadline and then by risk`, filters)}
  ${receipt} ${unverifiedNotices(unverified)}
  ${
    items.length > 0
      ? html`<ol class="card rows">${items.map((item) => row(item, access, searchOf(query)))}</ol>`
      : unverified.length === 0 &&
        nothing(isNarrowed ? html`Nothing matches. <a href="/">Show all</a>` : "Nothing is waiting.")
  }
  ${pager(query, total)}`;
  return { title: "Inbox", section: "Inbox", body };
}

function row(item: UrgentItem, access: Access, inbox: string) {
  const { id, workflow, effect, raisedAt, claimedBy, context } = item;
  const subject = item.about ?? item.subject;
  const { approver } = access;
  const now = access.now();
  const question = headingOf(item);
  const amount = amountInWords(effect);
  return html`<li>
    <div class="what">
      <a class="whole" href="${questionUrl(id, inbox)}"><bdi>${question}</bdi></a>
      ${subject && !question.startsWith(subject.replace(/…$/, "")) && html`<p>${prose(subject)}</p>`}
      <p class="meta">
        ${kindTags(item)}
        ${limitTag(item, workflow, approver)}
        ${claimedBy && claimTag(claimedBy, approver)}
        ${forWhom(context)}
        ${origin(item, workflow, raisedAt, now)}
      </p>
    </div>
    <div class="stake">
      ${amount && html`<b title="At stake">${amount}</b>`} ${deadlineTag(item, now)}
    </div>
  </li>`;
}
