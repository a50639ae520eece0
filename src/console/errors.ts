import { STATUS_CODES } from "node:http";
import type { Context } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { InputError, RefusedError } from "../contracts/errors.js";
import { isLostConnection } from "../runtime/storage/reconnect.js";
import type { Env } from "./access.js";
import { isApi } from "./guards.js";
import type { Page } from "./views/layout.js";
import { render } from "./views/layout.js";
import { prose } from "./views/parts.js";

/** The status of an error that is the caller's to mend, and whose message is meant for them. */
export function statusOf(error: unknown): ContentfulStatusCode | undefined {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof InputError) return 400;
  return error instanceof RefusedError ? 409 : undefined;
}

export function answerError(error: Error, c: Context<Env>) {
  const known = statusOf(error);
  if (!known) console.error(error);
  const status = known ?? (isLostConnection(error) ? 503 : 500);
  const message = known
    ? error.message
    : "The server failed, and its log says why. A request that it had stored is carried on, so look before you send it again.";
  if (status === 401 && c.var.takesTokens) c.header("WWW-Authenticate", "Bearer");
  return isApi(c) ? c.json({ error: message }, status) : render(c, errorPage(status, message), status);
}

function errorPage(status: number, message: string): Page {
  const title = STATUS_CODES[status] ?? "Error";
  const body = html`<section class="card narrow stack">
    <h1>${title}</h1>
    <p role="alert">${prose(message)}</p>
    <p><a href="/">Go to the inbox</a></p>
  </section>`;
  return { title, body };
}
