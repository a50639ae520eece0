import { type BillSettings, billOf } from "../../../src/evals/bill/bill.js";
import { parseConversations } from "../../../src/formats/conversation.js";

export const system = (content: string) => ({ role: "system", content });
export const user = (content: string) => ({ role: "user", content });
export const agent = (content: string) => ({ role: "assistant", content });
export const result = (id: string, content: string) => ({ role: "tool", tool_call_id: id, content });

/** Each call is given as its id, its tool and its arguments. */
export const calling = (content: string, ...calls: [string, string, unknown][]) => ({
  role: "assistant",
  content,
  tool_calls: calls.map(([id, name, args]) => ({
    id,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  })),
});

const TOOLS = ["find_loan", "renew"].map((name) => ({
  name,
  description: "For a library's loans.",
  parameters: { type: "object", properties: { loan: { type: "string" } }, required: ["loan"] },
}));

/** Three turns at a library's desk, with one read and one write. Its policy is long enough to be cached. */
export function renewal(number: number) {
  const loan = `LN-${7000 + number}`;
  return {
    id: `renewal-${number}`,
    tools: TOOLS,
    messages: [
      system("Renew a loan only when the reader agrees. ".repeat(150)),
      user(`When is ${loan} due?`),
      calling("", ["a", "find_loan", { loan }]),
      result("a", `Due on Friday. ${`Shelf note ${number} is long. `.repeat(150)}`),
      agent("On Friday. Shall I renew it?"),
      user("Please do."),
      calling("", ["b", "renew", { loan }]),
      result("b", "Renewed until March."),
      agent("It is renewed."),
      user("Thank you."),
      agent("You are welcome."),
    ],
  };
}

export const jsonLines = (records: object[]) => records.map((each) => JSON.stringify(each)).join("\n");

export const conversationsOf = (...records: object[]) => parseConversations(jsonLines(records), "logs.jsonl");

export const SETTINGS = { join: [1], budget: 800, tailBudget: 6000, writes: [] };

export const bill = (records: object[], settings: Partial<BillSettings> = {}) =>
  billOf(conversationsOf(...records), "logs.jsonl", { ...SETTINGS, ...settings });
