import { expect, test } from "vitest";
import { eraseCustomer, seats } from "../../examples/remember-customer.js";
import { calling, chatOf } from "../fixtures/chat.js";

export function remembersCustomers(openStore) {
  test("a customer is remembered in a later session, and `forget` leaves that in the store", async () => {
    const store = await openStore();
    async function visit(customerId, call) {
      const chat = await chatOf(seats, { store });
      await chat.play(() => chat.session.start("An aisle seat?", { customerId }), [call, "Very well."]);
      await chat.session.runtime().forget("s1");
      return chat.shown().at(-1);
    }

    expect(await visit("ada", calling("remember", { seat: "aisle" }))).toContain("Noted.");
    expect(await visit("ada", calling("recall"))).toContain("aisle");
    expect(await visit("bo", calling("recall"))).toContain("Nothing is known.");

    await eraseCustomer(store, "ada");
    expect(await visit("ada", calling("recall"))).toContain("Nothing is known.");
  });
}
