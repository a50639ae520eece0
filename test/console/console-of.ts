import { createConsole } from "../../src/console/app.js";
import { Keyring } from "../../src/console/sign-in/keyring.js";
import { signInRoutes } from "../../src/console/sign-in/routes.js";
import { sessionOf } from "../fixtures/team.js";

export { payouts } from "../fixtures/payouts.js";

export const tokenOf = (name) => `${name}-token-`.padEnd(24, "0");

export const ACCOUNTS = [
  { name: "dana" },
  { name: "lee", limit: 100 },
  { name: "reader", may: [] },
  { name: "outsider", workflows: ["other"] },
].map((approver) => ({ ...approver, token: tokenOf(approver.name) }));

/** The console on a team's runtime, with the ways to call it as one of the approvers. */
export function consoleOf(
  workflow,
  { accounts = ACCOUNTS, storage = undefined, rules = undefined, ...options } = {},
) {
  let minutes = 0;
  const clock = () => new Date(Date.parse("2026-03-01T09:00:00Z") + minutes * 60_000);
  const team = sessionOf(workflow, { clock, storage, rules });
  const keyring = new Keyring(accounts, clock);
  const app = createConsole({
    runtime: team.runtime(),
    storage: team.storage,
    clock,
    authenticate: keyring.authenticate,
    signIn: signInRoutes(keyring, options),
    ...options,
  });

  function as(name) {
    const request = (path, { headers = {}, ...init } = {}) =>
      app.request(path, { ...init, headers: { Authorization: `Bearer ${tokenOf(name)}`, ...headers } });
    return {
      request,
      /** A GET, or with a body a POST. */
      async api(path, body = undefined) {
        const post = {
          method: "POST",
          body: JSON.stringify(body),
          headers: { "Content-Type": "application/json" },
        };
        const response = await request(`/api${path}`, body === undefined ? {} : post);
        return { status: response.status, body: await response.json() };
      },
      async page(path, form = undefined) {
        const response = await request(path, form && posted(form));
        const html = await response.text();
        const { status, headers } = response;
        return { status, headers, html, text: html.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ") };
      },
    };
  }

  return {
    ...team,
    app,
    keyring,
    as,
    ...as("dana"),
    wait(more) {
      minutes += more;
    },
    /** Starts the session, and gives the path of its first question. */
    ask: async (said = undefined) => `/questions/${(await team.start(said)).pending[0].id}`,
  };
}

/** A form as a browser posts it from one of the console's pages. */
export function posted(form) {
  return { method: "POST", body: new URLSearchParams(form), headers: { "Sec-Fetch-Site": "same-origin" } };
}
