import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { checkRecordedRuns } from "../../bench/retail/recorded-runs.js";
import { retailSimulation } from "../../bench/retail/tasks.js";
import { runTrials } from "../../src/evals/run/run-trials.js";
import { directCalls } from "../../src/evals/simulation/direct-calls.js";
import { goldResponder } from "../../src/evals/simulation/gold.js";
import { loadSimulation } from "../../src/evals/simulation/load-simulation.js";
import { armsNamed } from "../evals/logs.js";
import { emptyDir } from "../fixtures/databases.js";

// A model-written shop in the benchmark's format. None of the benchmark's own data is here.
const address = { address1: "1 Quay", address2: "", city: "Port", country: "USA", state: "ME", zip: "04001" };
const variant = (item_id, price, available = true) => ({
  item_id,
  options: { size: item_id },
  available,
  price,
});
const variants = {
  7001: variant("7001", 20),
  7002: variant("7002", 25.5),
  7003: variant("7003", 90),
  7004: variant("7004", 9, false),
};
const user = (user_id) => ({
  user_id,
  name: { first_name: user_id, last_name: "Test" },
  address,
  email: `${user_id}@example.com`,
  payment_methods: {
    card_1: { source: "paypal", id: "card_1" },
    gift_1: { source: "gift_card", id: "gift_1", balance: 30 },
  },
});
const order = (order_id, user_id, status) => ({
  order_id,
  user_id,
  address,
  items: [{ name: "Oar", product_id: "500", item_id: "7001", price: 20, options: { size: "7001" } }],
  status,
  payment_history: [{ transaction_type: "payment", amount: 20, payment_method_id: "card_1" }],
});
const db = {
  products: { 500: { name: "Oar", variants } },
  users: { one: user("one"), two: user("two") },
  orders: {
    "#A1": order("#A1", "one", "pending"),
    "#A2": order("#A2", "one", "delivered"),
    "#B1": order("#B1", "two", "pending"),
  },
};
const swap = (order_id, to, payment_method_id = "gift_1") => ({
  order_id,
  item_ids: ["7001"],
  new_item_ids: [to],
  payment_method_id,
});
const cancel = { name: "cancel_pending_order", args: { order_id: "#A1", reason: "no longer needed" } };
const exchange = { name: "exchange_delivered_order_items", args: swap("#A2", "7002") };
const task = (id, ...calls) => ({
  id,
  user_scenario: { instructions: { reason_for_call: "Put it right." } },
  evaluation_criteria: {
    actions: calls.map(({ name, args }) => ({ name, arguments: args })),
    communicate_info: ["5.50"],
  },
});

const folder = await emptyDir();
const tasks = [task("both", cancel, exchange), task("refused", { ...exchange, args: swap("#A2", "7003") })];
await writeFile(join(folder, "db.json"), JSON.stringify(db));
await writeFile(join(folder, "tasks.json"), JSON.stringify(tasks));
await writeFile(
  join(folder, "policy.md"),
  "Be fair.\n## A pending order\nCancel it.\n## A delivered order\nTake it back.\n",
);
const simulation = retailSimulation(folder);

const bench = (...flags) => promisify(execFile)("npm", ["run", "-s", "bench:retail", "--", ...flags]);

it("completes every task in every arm by its gold actions", async () => {
  const { stdout } = await bench(
    "--data",
    folder,
    "--gold",
    "--json",
    "--draw",
    "1-2",
    "--out",
    await emptyDir(),
  );
  const all = { completion: 1, errors: 0 };

  expect(JSON.parse(stdout)).toMatchObject({ cases: 2, arms: { agent: all, full: all, packet: all } });
});

it("names the file that a folder lacks", async () => {
  await expect(bench("--data", await emptyDir())).rejects.toThrow(/Cannot read .*db\.json/);
});

it("refuses to draw more tasks than there are", async () => {
  await expect(bench("--data", folder, "--draw", "2-3")).rejects.toThrow("a range within 1-2");
});

it("refuses an empty policy", async () => {
  const other = await emptyDir();
  await writeFile(join(other, "db.json"), JSON.stringify(db));
  await writeFile(join(other, "policy.md"), "\n");

  expect(() => retailSimulation(other)).toThrow("policy.md: it is empty");
});

it.each([
  ["a missing write", (calls) => calls.slice(0, -1)],
  ["a wrong write", (calls) => calls.with(-1, { ...exchange, args: swap("#A2", "7002", "card_1") })],
  [
    "a surplus write",
    (calls) => [
      ...calls,
      { name: "modify_user_address", args: { ...address, user_id: "one", zip: "04002" } },
    ],
  ],
])("scores 0 in every arm for %s", async (_, change) => {
  const dataset = await loadSimulation({ ...simulation, cases: simulation.cases.slice(0, 1) }, "retail");
  const played = dataset.cases.map((each) => ({
    ...each,
    gold: { ...each.gold, calls: change(each.gold.calls) },
  }));
  const trials = await runTrials(
    { dataset, responder: goldResponder({ cases: played }) },
    armsNamed("agent", "full", "packet"),
  );

  expect(trials.map(({ scores }) => scores.completion)).toEqual([0, 0, 0]);
});

function signedIn(context = { userId: "one" }) {
  const shop = simulation.world();
  const call = directCalls(simulation.workflow(shop), context);
  return { shop, call: (name, args) => call({ name, args }) };
}

it.each([
  ["get_order_details", { order_id: "#B1" }, "Order not found"],
  ["get_user_details", { user_id: "two" }, "User not found"],
  ["find_user_id_by_email", { email: "two@example.com" }, "another user"],
  [cancel.name, { ...cancel.args, order_id: "#B1" }, "Order not found"],
  [cancel.name, { ...cancel.args, order_id: "#A2" }, "Non-pending"],
  [exchange.name, swap("#A2", "7004"), "not found or available"],
  ["modify_pending_order_items", swap("#A1", "7003"), "Insufficient"],
  [
    "return_delivered_order_items",
    { order_id: "#A2", item_ids: ["7001", "7001"], payment_method_id: "card_1" },
    "not found",
  ],
  ["calculate", { expression: "process.exit()" }, "Invalid characters"],
])("refuses %s %j, and changes nothing", async (name, args, message) => {
  const { shop, call } = signedIn();

  await expect(call(name, args)).rejects.toThrow(message);
  expect(shop).toEqual(db);
});

it("shows no record before the customer has signed in", () =>
  expect(signedIn({}).call("get_order_details", { order_id: "#A1" })).rejects.toThrow(
    "yet to be identified",
  ));

it("moves a gift card's balance with each payment and refund", async () => {
  const { shop, call } = signedIn();
  const balance = () => shop.users.one.payment_methods.gift_1.balance;
  await call("modify_pending_order_payment", { order_id: "#A1", payment_method_id: "gift_1" });
  expect(balance()).toBe(10);
  await call(cancel.name, cancel.args);
  expect(balance()).toBe(30);
});

it("gives each role the policy less the other's sections", () => {
  const { roles } = simulation.workflow(simulation.world());

  expect(roles.get("pending_orders").instructions).toBe("Be fair.\n## A pending order\nCancel it.");
});

it("fails on a recorded call that gets another result, and names it", async () => {
  const made = (expression, content) => [
    { tool_calls: [{ function: { name: "calculate", arguments: JSON.stringify({ expression }) } }] },
    { content },
  ];
  const file = join(folder, "runs.jsonl");
  await writeFile(file, JSON.stringify({ id: "r", messages: [...made("1+1", "2"), ...made("2*2", "5")] }));

  await expect(bench("--data", folder, "--runs", file)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^1 of 2 calls.*\nr: calculate.*2\*2/),
  });
});

it("skips blank lines among recorded runs, and names a line that is no run", async () => {
  const file = join(folder, "untidy.jsonl");
  await writeFile(file, '{"id":"r","messages":[]}\r\n  \r\n{"id":"s"}\r\n');

  await expect(checkRecordedRuns(simulation, file)).rejects.toThrow(/untidy.jsonl, line 3: .*messages/s);
});
