import { html } from "hono/html";
import { type Attachment, attachmentsOf, isImage } from "../../contracts/attachment.js";
import type { Escalation } from "../../contracts/escalation.js";
import type { LedgerEvent } from "../../contracts/ledger-event.js";
import { readable } from "../../ledger/events.js";
import { type Content, sessionUrl } from "./parts.js";

export function gallery(sessionId: string, attachments: readonly Attachment[] = []): Content {
  const figures = attachments.map((attachment) => {
    const { id, name = id, hash, mimeType, size, from } = attachment;
    const url = `${sessionUrl(sessionId)}/attachments/${hash}`;
    return html`<figure>
      ${isImage(attachment) && html`<a href="${url}"><img src="${url}" alt="${name}" loading="lazy"></a>`}
      <figcaption>
        <a href="${url}"><bdi>${name}</bdi></a>
        <span class="quiet">${mimeType} · ${Math.ceil(size / 1024)} KiB · from the ${from}</span>
      </figcaption>
    </figure>`;
  });
  return figures.length > 0 && html`<div class="attachments">${figures}</div>`;
}

/** What came with a question, and apart from that whatever the user has sent while it waited. */
export function attachmentCards({ envelope }: Escalation, events: readonly LedgerEvent[]): Content {
  const own = events.filter(({ handoffId }) => handoffId === envelope.handoffId);
  const closing = own.find(({ type }) => type === "decision.made" || type === "escalation.withdrawn");
  const whileOpen = events.slice(own[0]?.sequence, closing?.sequence);
  const since = attachmentsOf(readable(whileOpen, "intake.read").map(({ payload }) => payload));
  return Object.entries({
    Attachments: envelope.attachments ?? [],
    "Attached since this was asked": since,
  }).map(
    ([title, attachments]) =>
      attachments.length > 0 &&
      html`<section class="card stack"><h2>${title}</h2>${gallery(envelope.sessionId, attachments)}</section>`,
  );
}
