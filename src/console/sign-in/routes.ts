import { type Context, Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import type { Env } from "../access.js";
import { typedIn } from "../forms/read-fields.js";
import { type Address, limitBody } from "../guards.js";
import { render } from "../views/layout.js";
import { COOKIE, COOKIE_MS, type Keyring } from "./keyring.js";
import { accountPage, KEPT, signInPage } from "./pages.js";

export function signInRoutes(keyring: Keyring, { publicUrl }: Address = {}): Hono<Env> {
  const hasOperator = keyring.operator !== undefined;

  function enter(c: Context<Env>, cookie: string | undefined, next: string, refusal: string, kept?: string) {
    if (!cookie) return render(c, signInPage({ next, hasOperator, refusal, kept }), 401);
    const secure = publicUrl?.protocol === "https:";
    // The cookie is Lax and not Strict, so that a link to a question works from an email.
    setCookie(c, COOKIE, cookie, { httpOnly: true, sameSite: "Lax", secure, maxAge: COOKIE_MS / 1000 });
    // A 307 has the browser post this form again to the question, whose page then shows what was kept.
    return c.redirect(next, kept ? 307 : 303);
  }

  return new Hono<Env>()
    .use((c, next) => {
      c.set("takesTokens", true);
      return next();
    })
    .get("/sign-in", (c) => {
      const { approver } = c.var;
      const code = c.req.query("code");
      const next = ownPath(c.req.query("next"));
      if (approver)
        return code ? c.redirect(next, 303) : render(c, accountPage(approver, keyring.operator?.token));
      // A HEAD, as from a link checker, must not use the link up.
      if (!code || c.req.method === "HEAD") return render(c, signInPage({ next, hasOperator }));
      return enter(
        c,
        keyring.cookieForCode(code),
        next,
        "That link has been used, or is of an earlier start.",
      );
    })
    .post("/sign-in", limitBody(8), async (c) => {
      const typed = await typedIn(c);
      const cookie = keyring.cookieForToken(typed.get("token")?.trim() ?? "");
      return enter(
        c,
        cookie,
        ownPath(typed.get("next")),
        "Nobody has that token.",
        typed.get(KEPT) ?? undefined,
      );
    })
    .post("/questions/:id", limitBody(4), async (c, goOn) => {
      if (c.var.approver) return goOn();
      const { pathname, search } = new URL(c.req.url);
      const typed = await typedIn(c);
      // A form that has been through signing in holds a token, which must not be written into a page.
      const kept = typed.get(KEPT) ?? typed.toString();
      return render(c, signInPage({ next: pathname + search, hasOperator, kept }), 401);
    })
    .post("/sign-out", (c) => {
      deleteCookie(c, COOKIE);
      return c.redirect("/sign-in", 303);
    });
}

/** Signing in leads only to a page of the console. A browser reads `//host` and `/\host` as another site. */
function ownPath(path: string | null | undefined): string {
  return path && /^\/(?![/\\])[!-~]*$/.test(path) ? path : "/";
}
