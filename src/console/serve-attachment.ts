import type { Context } from "hono";
import { describeBytes, isImage } from "../contracts/attachment.js";
import type { Env } from "./access.js";

/**
 * The bytes are a stranger's. Their type is read from them, and only a raster picture is shown in place: anything
 * else is a download, so that no script in it can run as the console.
 */
export async function serveAttachment(c: Context<Env, "/sessions/:id/attachments/:hash">) {
  const bytes = await c.var.access.attachment(c.req.param("id"), c.req.param("hash"));
  const { id, mimeType } = describeBytes(bytes);
  const extension = mimeType === "application/pdf" ? "pdf" : "bin";
  return c.body(new Uint8Array(bytes), 200, {
    "Content-Type": mimeType,
    "Content-Disposition": isImage({ mimeType }) ? "inline" : `attachment; filename="${id}.${extension}"`,
  });
}
