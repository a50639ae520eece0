import { A2A_VERSION_HEADER, AGENT_CARD_PATH, AgentCard } from "@a2a-js/sdk";
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { type Approver, beyondAuthority } from "../../contracts/approver.js";
import { findWorkflow } from "../../runtime/host.js";
import type { Offer } from "../offers.js";
import { cardOf } from "./card.js";
import { requestHandler } from "./request-handler.js";
import { Runs } from "./runs.js";
import { type Backend, Tasks } from "./tasks.js";

const BODY_MEBIBYTES = 16;

const limitBody = bodyLimit({
  maxSize: BODY_MEBIBYTES * 2 ** 20,
  onError() {
    throw new HTTPException(413, { message: `The body is over the limit of ${BODY_MEBIBYTES} MiB.` });
  },
});

/** The card and the JSON-RPC endpoint of each offered workflow, to stand behind the console's sign-on. */
export function serveAgents(offers: Record<string, Offer>, backend: Backend) {
  const routes = new Hono<{ Variables: { approver: Approver | undefined } }>();
  const runs = new Runs(backend);

  for (const [name, offer] of Object.entries(offers)) {
    const workflow = findWorkflow(backend.runtime.workflows, name);
    const path = `/api/a2a/${name}`;
    const cardFor = (c: Context) =>
      cardOf(workflow, offer, new URL(path, backend.publicUrl ?? c.req.url).href);

    routes.get(`${path}/${AGENT_CARD_PATH}`, (c) => Response.json(AgentCard.toJSON(cardFor(c))));
    routes.post(path, async (c, next) => {
      const caller = c.var.approver;
      if (!caller) return next();
      const why = beyondAuthority(caller, { workflow: name, action: "delegate" });
      if (why) throw new HTTPException(403, { message: `${why}.` });
      await limitBody(c, async () => {});

      const handler = requestHandler(cardFor(c), new Tasks(backend, runs, workflow, offer, caller));
      const context = new ServerCallContext({ requestedVersion: c.req.header(A2A_VERSION_HEADER) });
      return Response.json(await new JsonRpcTransportHandler(handler).handle(await c.req.text(), context));
    });
  }
  return { routes, finished: () => runs.finished() };
}
