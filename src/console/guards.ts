import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";

export interface Address {
  /** The address that the server listens on. Default: loopback. */
  host?: string;
  /** Where people reach the console, if that is through a proxy. */
  publicUrl?: URL;
}

export const isApi = (c: Context) => /^\/api(\/|$)/.test(c.req.path);

const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);

export function guards(address: Address): MiddlewareHandler[] {
  return [headers, neverCached, knownHost(address), sameOrigin(address)];
}

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: "DENY",
  // Under "no-referrer", a browser would post the console's own forms with `Origin: null`.
  referrerPolicy: "same-origin",
  // HSTS is left to the proxy that holds the certificate.
  strictTransportSecurity: false,
});

/** No page is cached, so that neither a proxy nor the Back button shows a stale form, or data after signing out. */
const neverCached: MiddlewareHandler = (c, next) => {
  c.header("Cache-Control", "no-store");
  return next();
};

/** A web page can point a name of its own at 127.0.0.1, and would then count as the console's origin. */
function knownHost({ host = "127.0.0.1", publicUrl }: Address): MiddlewareHandler {
  return (c, next) => {
    const { hostname } = new URL(c.req.url);
    if (!isLoopback(host) || isLoopback(hostname) || hostname === publicUrl?.hostname) return next();
    throw new HTTPException(421, {
      message: `This server does not answer to ${hostname}. Behind a proxy, start it with --public-url.`,
    });
  };
}

/** This guards against CSRF. Unlike Hono's own guard, it covers JSON too, and lets programs call the API. */
function sameOrigin({ publicUrl }: Address): MiddlewareHandler {
  const isOwn = (c: Context) => {
    const { "sec-fetch-site": site, origin } = c.req.header();
    if (site) return site === "same-origin";
    // Every browser sends one of the two with a POST, so a caller that sends neither is a program.
    return origin ? [new URL(c.req.url).origin, publicUrl?.origin].includes(origin) : isApi(c);
  };
  return (c, next) => {
    if (c.req.method === "GET" || c.req.method === "HEAD" || isOwn(c)) return next();
    throw new HTTPException(403, { message: "This request did not come from the console's own pages." });
  };
}

export function limitBody(mebibytes: number): MiddlewareHandler {
  return bodyLimit({
    maxSize: mebibytes * 2 ** 20,
    onError() {
      throw new HTTPException(413, { message: `The body is over the limit of ${mebibytes} MiB.` });
    },
  });
}
