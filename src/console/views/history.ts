import { html } from "hono/html";
import { type Message, messageId } from "../../contracts/message.js";
import type { SessionView } from "../../runtime/views.js";
import { type MaybeRetired, whyRetired } from "../lookup.js";
import { gallery } from "./attachments.js";
import type { Page } from "./layout.js";
import { nothing, prose } from "./parts.js";
import { sessionHeading } from "./session.js";
import { capitalised } from "./text.js";

export function historyPage(session: MaybeRetired<SessionView>): Page {
  const { sessionId, messages } = session;
  const body = html`${sessionHeading(session, "Conversation")}
  ${
    messages.length > 0
      ? html`<ol class="conversation">${messages.map((each, index) => bubble(sessionId, each, index))}</ol>`
      : nothing(whyEmpty(session))
  }`;
  return { title: `Conversation of ${sessionId}`, section: "Sessions", body };
}

function whyEmpty({ dropped, retired, workflow }: MaybeRetired<SessionView>): string {
  if (dropped) return `The session was ${dropped}, and its conversation with it.`;
  if (!retired) return "Nothing has been read yet.";
  return `The conversation is kept, but cannot be shown: ${whyRetired(workflow)}. The timeline has what was done.`;
}

function bubble(
  sessionId: string,
  { role, text, toolName, toolCalls = [], attachments }: Message,
  index: number,
) {
  const said =
    role === "tool" ? html`<details><summary>Result</summary><pre>${text}</pre></details>` : prose(text);
  return html`<li id="${messageId(index)}" class="${role}">
    <small>${index + 1} · ${toolName ?? capitalised(role)}</small>
    ${text && said} ${gallery(sessionId, attachments)} ${toolCalls.map(({ name, args }) => html`<pre>${name} ${args}</pre>`)}
  </li>`;
}
