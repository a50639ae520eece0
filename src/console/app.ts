import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { HTTPException } from "hono/http-exception";
import { type Approver, onlyDelegates } from "../contracts/approver.js";
import type { Env } from "./access.js";
import { Access, type Backend } from "./access.js";
import { api } from "./api.js";
import { answerError } from "./errors.js";
import { type Address, guards, isApi } from "./guards.js";
import { pages } from "./pages.js";
import { limitRate } from "./rate-limit.js";

const SHEETS = ["base.css", "parts.css", "forms.css", "question.css", "session.css", "metrics.css"];

const read = (name: string) => readFile(new URL(`assets/${name}`, import.meta.url), "utf8");
const ofType = (type: string) => ({ "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-cache" });

/** The style sheets and the icon need no credential, since they hold no data and the sign-in page uses them. */
const assets = new Hono()
  .get("/console.css", etag(), async (c) =>
    c.body((await Promise.all(SHEETS.map(read))).join("\n"), 200, ofType("text/css")),
  )
  .get("/icon.svg", etag(), async (c) => c.body(await read("icon.svg"), 200, ofType("image/svg+xml")));

/** Who sent a request and what they may do, or nothing for a stranger. See docs/approvals.md. */
type Authenticate = (request: Request) => Approver | undefined | Promise<Approver | undefined>;

export interface ConsoleOptions extends Backend, Address {
  authenticate: Authenticate;
  /** Routes that need no credential. Strangers are sent to `/sign-in`, and a person's own name links there. */
  signIn?: Hono<Env>;
  /** How many calls to the API each approver may make in a minute. */
  rateLimit?: number;
  /** Further routes. Each checks `approver` itself, and passes on a request that has none. */
  routes?: Hono<{ Variables: Pick<Env["Variables"], "approver"> }>;
}

/** The approval pages and the JSON API, as one Hono app. */
export function createConsole({
  authenticate,
  signIn,
  routes,
  rateLimit,
  ...options
}: ConsoleOptions): Hono<Env> {
  const app = new Hono<Env>();
  app.onError(answerError);
  app.use(...guards(options));
  app.route("/", assets);

  app.use(async (c, next) => {
    c.set("approver", await authenticate(c.req.raw));
    c.set("hasSignIn", signIn !== undefined);
    await next();
  });
  if (signIn) app.route("/", signIn);
  if (routes) app.route("/", routes);

  // Nothing below is reached without a credential, not even to learn that a path does not exist.
  app.use(async (c, next) => {
    const { approver } = c.var;
    if (approver) {
      if (onlyDelegates(approver))
        throw new HTTPException(403, { message: `${approver.name} may only delegate.` });
      c.set("access", new Access(options, approver));
      return next();
    }
    if (signIn && !isApi(c)) {
      const { pathname, search } = new URL(c.req.url);
      // A form that was posted goes back to its page.
      return c.redirect(`/sign-in?${new URLSearchParams({ next: pathname + search })}`, 303);
    }
    const message = c.var.takesTokens
      ? "Sign in, or send a token as `Authorization: Bearer TOKEN`."
      : "This server's sign-on does not know who sent the request. Sign in through it, and try again.";
    throw new HTTPException(401, { message });
  });
  app.use("/api/*", limitRate(rateLimit));
  app.route("/api", api);
  app.route("/", pages);
  app.notFound((c) => {
    throw new HTTPException(404, { message: `There is no ${c.req.method} ${c.req.path}.` });
  });
  return app;
}
