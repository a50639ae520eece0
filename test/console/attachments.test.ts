import { expect, it } from "vitest";
import { blockOf, pdf, png, saying } from "../fixtures/attachments.js";
import { consoleOf, payouts } from "./console-of.js";

const [photo, invoice] = [png(), pdf()];
const urlOf = ({ hash }) => `/sessions/s1/attachments/${hash}`;

it("shows the approver a photo, and apart from it a file that came while they were awaited", async () => {
  const site = consoleOf(payouts().workflow);
  const question = await site.ask(saying("Pay.", blockOf(photo, { name: '"><script>.png' })));
  expect((await site.api("/sessions/s1/messages", { content: [blockOf(invoice)] })).status).toBe(200);

  const { html, text } = await site.page(question);
  expect(html).toContain(`<img src="${urlOf(photo)}"`);
  expect(html).not.toContain("<script");
  expect(text).toContain(`Attached since this was asked ${invoice.id} application/pdf`);
  expect((await site.page("/sessions/s1/history")).html).toContain(urlOf(invoice));
  const response = await site.request(`/api${urlOf(photo)}`);
  expect(Buffer.from(await response.arrayBuffer())).toEqual(photo.bytes);
});

it("serves anything but a raster picture as a download, whatever type its sender gave", async () => {
  const site = consoleOf(payouts().workflow);
  const data = btoa('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>');
  const { pending } = await site.start(saying(blockOf({ data }), blockOf(invoice)));
  const served = await Promise.all(pending[0].envelope.attachments.map((each) => site.page(urlOf(each))));
  const header = (name) => served.map(({ headers }) => headers.get(name));
  expect(header("Content-Type")).toEqual(["application/octet-stream", "application/pdf"]);
  expect(header("Content-Disposition").map((each) => each.split(";")[0])).toEqual([
    "attachment",
    "attachment",
  ]);
  expect(header("X-Content-Type-Options")).toEqual(["nosniff", "nosniff"]);
});

it("serves an attachment only to those who may see its session, unaltered, and until it is forgotten", async () => {
  const site = consoleOf(payouts().workflow);
  await site.start(saying(blockOf(photo)));
  expect((await site.app.request(`/api${urlOf(photo)}`)).status).toBe(401);
  expect((await site.as("outsider").request(urlOf(photo))).status).toBe(403);
  await site.storage.attachments.put("s1", photo.hash, invoice.bytes);
  expect((await site.request(urlOf(photo))).status).toBe(409);
  await site.runtime().forget("s1");
  expect((await site.request(urlOf(photo))).status).toBe(404);
});
