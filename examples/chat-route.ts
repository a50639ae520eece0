import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { type RunOptions, type Runtime, stream } from "baton";
import { z } from "zod";

const MAX_BODY_BYTES = 16_000;

const Body = z.object({
  /** The browser's own name for the conversation. */
  chatId: z.string().regex(/^[\w-]{1,40}$/),
  text: z.string().trim().min(1),
  first: z.boolean().default(false),
});

/**
 * A route for `node:http` that takes one message and streams the turn as server-sent events. The turn runs in
 * the request, with no queue. `signedIn` is your own sign-on: it gives the customer's id, or nothing.
 */
export function chatRoute(runtime: Runtime, signedIn: (request: IncomingMessage) => string | undefined) {
  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const customerId = signedIn(request);
    if (!customerId) return refuse(response, 401, "Sign in first.");
    if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
      return refuse(response, 413, `Send a Content-Length of at most ${MAX_BODY_BYTES}.`);
    }
    const { data: body } = Body.safeParse(await json(request).catch(() => undefined));
    if (!body) return refuse(response, 400, "Send JSON with chatId and text.");

    // With the customer in the session's id, nobody can write to another's conversation.
    const sessionId = `${customerId}:${body.chatId}`;
    const messages = [{ role: "user", content: body.text }];
    const run = (options: RunOptions) =>
      body.first
        ? runtime.start("support", { sessionId, messages, context: { customerId } }, options)
        : runtime.send(sessionId, body.text, options);

    const gone = new AbortController();
    response.on("close", () => gone.abort());
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
    const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    try {
      for await (const part of stream(run, gone)) {
        // A result also holds the questions for staff, which are not the customer's to see.
        send(part.type === "result" ? { type: "end", status: part.result.status } : part);
      }
    } catch (error) {
      if (!gone.signal.aborted) console.error(error);
      send({ type: "error" });
    }
    response.end();
  };
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "text/plain" }).end(message);
}
