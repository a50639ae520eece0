import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/contracts/errors.js";
import { parseConversations } from "../../src/formats/conversation.js";
import { packMessages } from "../../src/packets/pack-messages.js";
import { genAi, openAi, REQUESTS, responses, TOOL, unnamed } from "./logs.js";

const read = (value) => parseConversations(JSON.stringify(value), "logs.json");
const packetOf = ({ messages }) => packMessages(messages, { goal: "Refund the order", budget: 800 }).text;
const [expected] = read(openAi);

test.each(Object.entries(REQUESTS))(
  "%s gives the history, tools and packet of OpenAI's form",
  (_, request) => {
    const [conversation, ...more] = read(request);

    expect(more).toEqual([]);
    expect(unnamed(conversation.messages)).toEqual(expected.messages);
    expect(conversation.tools).toEqual([TOOL]);
    expect(packetOf(conversation)).toBe(packetOf(expected));
    expect(packetOf(conversation)).toContain("42.5");
    expect(read([request, request])).toHaveLength(2);
  },
);

test("a request of any format keeps its record's id and goal", () => {
  const labels = { id: "t-1", goal: "Refund" };
  expect(
    read([
      { ...responses, ...labels },
      { ...genAi, ...labels },
    ]),
  ).toMatchObject([labels, labels]);
});

test("an input that is text is one user message", () => {
  expect(read({ input: "Hi" })[0].messages).toEqual([{ role: "user", text: "Hi" }]);
});

test("a prompt's completion is the reply", () => {
  expect(read({ prompt: "Hi", completion: "Hello" })[0].messages[1]).toEqual({
    role: "assistant",
    text: "Hello",
  });
});

test("a record with messages may use `output` and `system` for its own ends", () => {
  expect(read({ ...openAi, output: "passed", system: { name: "crm" } })[0].messages).toEqual(
    expected.messages,
  );
});

test("refuses a request whose history only OpenAI holds", () => {
  expect(() => read({ input: "Yes", previous_response_id: "resp_1" })).toThrow(
    "logs.json goes on from a response",
  );
});

test("a request with any one value replaced is either read or refused as bad input", () => {
  const places = fc.tuple(
    fc.constantFrom(...Object.values(REQUESTS)),
    fc.nat(120),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const property = fc.property(places, ([request, position, other]) => {
    let count = 0;
    const text = JSON.stringify(request, (_, value) => (count++ === position ? other : value));
    try {
      expect(parseConversations(text, "logs.json")[0].messages).not.toEqual([]);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
