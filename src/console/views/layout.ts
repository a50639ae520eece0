import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Env } from "../access.js";
import { type Markup, navigation } from "./parts.js";
import { visible } from "./text.js";

const SECTIONS = { Inbox: "/", Sessions: "/sessions", Metrics: "/metrics", Failures: "/failures" };

export interface Page {
  title: string;
  section?: keyof typeof SECTIONS;
  body: Markup;
}

/** `html` escapes markup. Unseen characters are spelt out here, over the whole page, so that no view can forget. */
export async function render(
  c: Context<Env>,
  { title, section, body }: Page,
  status: ContentfulStatusCode = 200,
) {
  const { approver, hasSignIn } = c.var;
  const page = await html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Baton</title>
        <link rel="stylesheet" href="/console.css" />
        <link rel="icon" href="/icon.svg" />
      </head>
      <body>
        <a class="skip" href="#main">Skip to the content</a>
        <header class="top">
          <span class="brand"><img src="/icon.svg" alt="" width="22" height="22" /> Baton</span>
          ${
            approver &&
            html`${navigation("Sections", SECTIONS, section)}
              <a class="me" ${hasSignIn && html`href="/sign-in"`}>${approver.name}</a>`
          }
        </header>
        <main id="main" class="stack">${body}</main>
      </body>
    </html>`;
  return c.html(visible(page.toString()), status);
}
