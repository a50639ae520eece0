import { HumanMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { expect, it } from "vitest";
import { quickToRead } from "../../../src/runtime/storage/serializer.js";

const stock = new MemorySaver().serde;

it.each([
  ["plain JSON", { list: [1.5, null, "你好 \0 \ud800"], nested: { flag: true } }],
  ["text that quotes a mark", { text: '{"lc":2,"type":"undefined"}' }],
  ["a message", { messages: [new HumanMessage("Hi")] }],
  ["a set and an undefined", { seen: new Set([1]), gone: undefined }],
  ["bytes", new Uint8Array([1, 2])],
])("reads %s as LangGraph does", async (_, value) => {
  const stored = await stock.dumpsTyped(value);

  expect(await quickToRead(stock).loadsTyped(...stored)).toStrictEqual(await stock.loadsTyped(...stored));
});
