import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { parse } from "hono/utils/cookie";
import type { Approver } from "../../contracts/approver.js";
import { digest } from "../../contracts/digest.js";
import { InputError } from "../../contracts/errors.js";
import { type Clock, milliseconds } from "../../contracts/time.js";
import type { Account } from "../../runtime/approvers.js";

export const COOKIE = "baton_session";
export const COOKIE_MS = milliseconds("12h");

interface TokenOwner {
  approver: Approver;
  token: string;
}

/** The default sign-on: a token for each approver, sent as a bearer token or traded for a cookie. */
export class Keyring {
  /** With no approvers configured, one operator may do anything. Both secrets end with the process. */
  readonly operator?: { token: string; code: string | undefined };
  private readonly owners: TokenOwner[];

  constructor(
    accounts: readonly Account[],
    private readonly clock: Clock = () => new Date(),
  ) {
    this.owners = accounts.flatMap(({ token, ...approver }) => (token ? { approver, token } : []));
    if (accounts.length === 0) {
      this.operator = { token: secret(), code: secret() };
      this.owners.push({ approver: { name: "operator" }, token: this.operator.token });
    }
    if (this.owners.length === 0)
      throw new InputError('Nobody could sign in: give an approver in BATON_APPROVERS a "token".');
  }

  readonly authenticate = ({ headers }: Request): Approver | undefined => {
    const [, bearer] = /^Bearer +(\S+)$/i.exec(headers.get("Authorization") ?? "") ?? [];
    const cookie = parse(headers.get("Cookie") ?? "", COOKIE)[COOKIE];
    return (bearer ? this.ownerOfToken(bearer) : this.ownerOfCookie(cookie ?? ""))?.approver;
  };

  cookieForToken(token: string): string | undefined {
    const owner = this.ownerOfToken(token);
    return owner && cookieOf(owner, this.clock().getTime() + COOKIE_MS);
  }

  /** The code works once, so that the link is worth nothing in a log or a browser's history. */
  cookieForCode(code: string): string | undefined {
    if (!this.operator?.code || !isSame(code, this.operator.code)) return undefined;
    this.operator.code = undefined;
    return this.cookieForToken(this.operator.token);
  }

  private ownerOfToken(given: string): TokenOwner | undefined {
    return this.owners.find(({ token }) => isSame(given, token));
  }

  private ownerOfCookie(cookie: string): TokenOwner | undefined {
    const expiresAt = Number.parseInt(cookie, 10);
    const isLive = expiresAt > this.clock().getTime();
    return this.owners.find((owner) => isLive && isSame(cookie, cookieOf(owner, expiresAt)));
  }
}

/** A cookie is signed with the person's own token, so that it outlasts a restart, holds on every server, and ends with the token. */
function cookieOf({ approver, token }: TokenOwner, expiresAt: number): string {
  const signed = JSON.stringify([COOKIE, approver.name, expiresAt]);
  return `${expiresAt}.${createHmac("sha256", token).update(signed).digest("base64url")}`;
}

function secret(): string {
  return randomBytes(24).toString("base64url");
}

/** Digests are compared, since `timingSafeEqual` needs two values of one length. */
function isSame(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(expected)));
}
