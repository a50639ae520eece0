import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { tool } from "@langchain/core/tools";
import { MemorySaver } from "@langchain/langgraph";
import { expect, it } from "vitest";
import { z } from "zod";
import { sendPhoto } from "../../examples/send-a-photo.js";
import { defineWorkflow } from "../../src/contracts/define-workflow.js";
import { createGraph } from "../../src/graph/graph.js";
import { folderAttachments } from "../../src/runtime/storage/folder-attachments.js";
import { blockOf, pdf, png, saying } from "../fixtures/attachments.js";
import { calling, chatOf, eachExtendsTheLast, finding, routing } from "../fixtures/chat.js";
import { emptyDir } from "../fixtures/databases.js";
import { payment, sessionOf } from "../fixtures/team.js";

const [photo, label, invoice] = [png(), png("label"), pdf()];
const track = tool(() => [{ type: "text", text: '{"locker":"LK-7"}' }, blockOf(label)], {
  name: "track",
  description: "Find the parcel.",
  schema: z.object({}),
});
const desk = (clerk = {}, more = {}, roles = {}) =>
  defineWorkflow({ name: "desk", roles: { clerk: { purpose: "Serve.", ...clerk }, ...roles }, ...more });

/** The base64 of each picture and file that the latest request holds as a content block. */
const mediaIn = (chat) =>
  chat
    .shown()
    .flat()
    .flatMap((block) => (block?.image_url?.url ?? block?.file?.file_data)?.split(",")[1] ?? []);

it("shows the holder each attachment once, in requests that each begin with the last", async () => {
  const chat = await chatOf(desk({ tools: [track] }));
  const file = join(await emptyDir(), "vase.png");
  await writeFile(file, photo.bytes);
  await chat.say(saying("My bill.", blockOf(invoice)), "Thanks.");
  await chat.play(() => sendPhoto(chat.session.runtime(), "s1", file), [calling("track"), "Found."]);
  await chat.say([blockOf(photo)], "I have that one.");

  expect(mediaIn(chat)).toEqual([invoice.data, photo.data, label.data]);
  expect(eachExtendsTheLast(chat.bodies())).toBe(true);
  const ledger = JSON.stringify((await chat.session.runtime().audit("s1")).events);
  for (const { data, hash } of [invoice, photo, label]) {
    expect(ledger).toContain(hash);
    expect(ledger).not.toContain(data.slice(40, 80));
  }
});

it.each([
  [true, [label.data, photo.data]],
  [false, []],
])("gives attachments to the next role if readsAttachments is %s", async (readsAttachments, media) => {
  const chat = await chatOf(
    desk({ tools: [track] }, {}, { claims: { purpose: "Judge.", readsAttachments } }),
  );
  const handOff = calling("hand_off", { role: "claims", goal: "Judge the parcel in locker LK-7." });
  await chat.say(saying("It broke.", blockOf(photo)), routing("clerk"), calling("track"), handOff, "Judged.");
  expect(mediaIn(chat)).toEqual(media);
});

it("confirms facts from the text of a result that has a picture", async () => {
  const chat = await chatOf(
    desk({ tools: [track] }, { facts: { locker: { schema: z.string(), from: track } } }),
  );
  await chat.say("Where is it?", finding(), calling("track"), "Found.");
  expect(await chat.session.events("handoff.returned")).toMatchObject([{ facts: [{ value: "LK-7" }] }]);
});

it("shows a role the picture that its effect returned", async () => {
  const { pay } = payment({ run: () => [{ type: "text", text: "paid" }, blockOf(label)] });
  const chat = await chatOf(desk({ proposes: [pay] }));
  const { pending } = await chat.say("Pay 5.", calling("pay", { amount: 5 }));
  await chat.decide(pending[0], "approve", {}, "Paid.");
  expect(mediaIn(chat)).toEqual([label.data]);
  expect((await chat.session.events("effect.settled")).at(-1).effect.outcome).toBe("paid");
});

it("bounds what a request holds, and lets the role open an older one that its packet names", async () => {
  const photos = Array.from({ length: 12 }, (_, at) => png(String(at)));
  const chat = await chatOf(desk());
  const history = [photos.slice(0, 6), photos.slice(6)].flatMap((some) =>
    saying("The vase.", ...some.map((each) => blockOf(each))),
  );
  await chat.say(history, calling("open_artifact", { id: photos[0].id }), "Seen.");
  expect(mediaIn(chat)).toEqual([...photos.slice(2), photos[0]].map(({ data }) => data));
  await chat.say("Thanks.", "Welcome.");
  expect(mediaIn(chat).length).toBeLessThanOrEqual(10);
});

it("gives a role's code the bytes, unless it may not read them", async () => {
  const run = async (_, kit) => ({
    reply: Buffer.from(await kit.openAttachment(photo.id)).toString("base64"),
  });
  const start = (readsAttachments) =>
    sessionOf(desk({ run, readsAttachments })).start(saying(blockOf(photo)));
  expect((await start(true)).reply).toBe(photo.data);
  expect((await start(false)).pending).toMatchObject([{ failure: "not_authorised" }]);
});

it("refuses a message that is over the limit, and stores none of it", async () => {
  const session = sessionOf(desk({ run: () => ({ reply: "Yes." }) }));
  const large = png("large", 10 * 2 ** 20 + 1);
  await expect(session.start(saying(blockOf(large)))).rejects.toThrow("The limit is 10 MiB");
  await session.start();
  const many = Array.from({ length: 11 }, (_, at) => blockOf(png(String(at))));
  await expect(session.send(many)).rejects.toThrow("11 attachments. The limit is 10");
  expect(await session.storage.attachments.get("s1", large.hash)).toBeUndefined();
  expect(await session.storage.attachments.get("s1", png("0").hash)).toBeUndefined();
});

it("works under another host, after a restart too", async () => {
  const chat = await chatOf(desk());
  const [checkpointer, folder] = [new MemorySaver(), await emptyDir()];
  const say = (...content) => {
    const options = { checkpointer, claims: chat.session.storage.claims, models: chat.models };
    const graph = createGraph(desk({ tools: [track] }), {
      ...options,
      attachments: folderAttachments(folder),
    });
    return graph.invoke({ messages: saying(...content) }, { configurable: { thread_id: "../t" } });
  };
  const words = { type: "text", text: "See." };
  await chat.play(() => say(words, blockOf(photo)), [calling("track"), "Found."]);
  await chat.play(() => say(words), ["Seen."]);
  expect(mediaIn(chat)).toEqual([photo.data, label.data]);
  await expect(say(blockOf(png("large", 11 * 2 ** 20)))).rejects.toThrow("The limit is 10 MiB");
});
