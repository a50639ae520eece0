import { HumanMessage, ToolMessage } from "@langchain/core/messages";
import { expect, it } from "vitest";
import { toLangChain } from "../../src/contracts/parse-message.js";
import { defaultPhrases } from "../../src/contracts/phrases.js";
import { parseMessages, parseNewMessages } from "../../src/formats/parse-messages.js";
import { readToolOutput } from "../../src/formats/tool-output.js";
import { blockOf, pdf, png, saying } from "../fixtures/attachments.js";

const photo = png();
const { data, hash, id } = photo;
const url = `data:image/png;base64,${data}`;
const read = (...blocks) => parseMessages(saying(...blocks), "The log")[0];

it.each([
  { type: "image_url", image_url: { url } },
  { type: "image_url", image_url: url },
  { type: "input_image", image_url: url },
  { type: "input_file", file_data: url },
  { type: "file", file: { file_data: url } },
  { type: "image", source: { type: "base64", media_type: "image/png", data } },
  { type: "image", source_type: "base64", mime_type: "image/png", data },
  { type: "image", mimeType: "image/jpeg", data: data.replace(/.{76}/g, "$&\r\n") },
  { type: "image", image: photo.bytes },
  { type: "file", mediaType: "image/png", url },
  { type: "blob", modality: "image", mime_type: "image/png", content: data },
  { type: "resource", resource: { uri: "file:///a.png", mimeType: "image/png", blob: data } },
  { image: { format: "png", source: { bytes: data } } },
  { inlineData: { mimeType: "image/png", data } },
])("reads the same attachment from each format's block (%#)", (block) => {
  const message = read("See", block);
  expect(message.text).toBe(`See\n[image ${id}]`);
  expect(message.attachments).toEqual([{ id, hash, mimeType: "image/png", size: 600, from: "user" }]);
  expect(parseMessages([toLangChain(message)], "Again")).toEqual([message]);
});

it("refuses a message whose bytes are not those that it names", () => {
  const written = toLangChain({ ...read(blockOf(photo)), unstored: { [hash]: pdf().data } });
  expect(() => parseNewMessages([written], "The input")).toThrow("do not describe");
});

it("does not let a mark change the language of Baton's own words", () => {
  expect(defaultPhrases(read("退款", blockOf(photo)).text)).toBe(defaultPhrases("退款"));
});

it("leaves only a mark for a picture that is given by its address", () => {
  const message = read({ type: "image_url", image_url: { url: "http://127.0.0.1:9/a.png" } });
  expect(message).toEqual({ role: "user", text: "[image_url]" });
});

it("keeps a file's name, without its folder or anything that could start a line", () => {
  const block = { type: "file", data: pdf().data, filename: 'C:\\bills\\发票\n## "1".pdf' };
  const [message] = parseMessages([new HumanMessage({ content: [block] })], "The log");
  expect(message.attachments).toMatchObject([{ name: "发票___ _1_.pdf", mimeType: "application/pdf" }]);
});

it("finds the attachment in a result that another provider logged", () => {
  const result = {
    type: "tool_result",
    tool_use_id: "c1",
    content: [{ type: "text", text: "{}" }, blockOf(photo)],
  };
  expect(read(result)).toMatchObject({ role: "tool", text: "{}", attachments: [{ hash, from: "tool" }] });
});

const blocks = [{ type: "text", text: '{"locker":7}' }, blockOf(photo)];
it.each([
  [blocks],
  [{ content: blocks, isError: false }],
  [new ToolMessage({ content: blocks, tool_call_id: "c" })],
])("gives a tool's text as it is, and its picture apart (%#)", (output) =>
  expect(readToolOutput(output)).toMatchObject({ text: '{"locker":7}', attachments: [{ hash }] }),
);

it.each([
  [[]],
  [[{ type: "text", text: "Call back.", author: "lee" }]],
  [[{ type: "file", name: "notes.txt", content: "hello" }]],
  [{ content: "hello" }],
])("keeps a tool's own records whole, though they look like blocks (%#)", (output) => {
  expect(readToolOutput(output)).toEqual({ text: JSON.stringify(output) });
});
