import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import type { Env } from "./access.js";

/** Enough for a back end that polls 500 sessions every second under one token. */
export const CALLS_A_MINUTE = 30_000;

/** Each approver has a count of their own, so that one caller's runaway loop does not shut out the others. */
export function limitRate(callsAMinute = CALLS_A_MINUTE): MiddlewareHandler<Env> {
  const limiter = new RateLimiterMemory({ points: callsAMinute, duration: 60 });
  return async (c, next) => {
    await limiter.consume(c.var.access.approver.name).catch(({ msBeforeNext }: RateLimiterRes) => {
      const seconds = Math.ceil(msBeforeNext / 1000);
      c.header("Retry-After", String(seconds));
      throw new HTTPException(429, {
        message: `This call is over the limit of ${callsAMinute} a minute, and nothing was stored. Try again in ${seconds} s.`,
      });
    });
    await next();
  };
}
