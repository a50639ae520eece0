import { defineEffect } from "baton";
import { z } from "zod";
import {
  type Change,
  cancel,
  exchangeItems,
  moveHouse,
  readdress,
  repay,
  replaceItems,
  returnItems,
} from "./changes.js";
import { Address, Customer, OrderId, type Shop } from "./shop.js";

const ItemIds = z.array(z.string()).describe("Item ids. Give one twice for two of that item");
const Payment = z.object({
  order_id: OrderId,
  payment_method_id: z.string().describe("From the customer's profile or order"),
});
const Swap = Payment.extend({
  item_ids: ItemIds,
  new_item_ids: z.array(z.string()).describe("In the same order, each a variant of the same product"),
});

/** The writes. The customer confirms each, in words that the shop's own code writes. */
export function effectsOf(shop: Shop) {
  function confirmed<Args extends object>(
    name: string,
    description: string,
    schema: z.ZodType<Args>,
    changeOf: (shop: Shop, customer: Customer, args: Args) => Change,
  ) {
    return defineEffect({
      name,
      description,
      schema,
      context: Customer,
      risk: "record_write",
      confirmedBy: () => "user",
      precondition(args: Args, { context }) {
        try {
          changeOf(shop, context, args);
          return undefined;
        } catch (error) {
          return (error as Error).message;
        }
      },
      confirmation: (args: Args, { context }) => changeOf(shop, context, args).request.join("\n"),
      run: (args: Args, { context }) => changeOf(shop, context, args).apply(),
    });
  }

  const reason = z.enum(["no longer needed", "ordered by mistake"]);
  return {
    pending: [
      confirmed(
        "cancel_pending_order",
        "Cancel a whole pending order, and refund it.",
        z.object({ order_id: OrderId, reason }),
        cancel,
      ),
      confirmed(
        "modify_pending_order_address",
        "Change where a pending order is sent.",
        Address.extend({ order_id: OrderId }),
        readdress,
      ),
      confirmed(
        "modify_pending_order_items",
        "Replace items of a pending order. It can be done once for an order.",
        Swap,
        replaceItems,
      ),
      confirmed("modify_pending_order_payment", "Change how a pending order is paid.", Payment, repay),
    ],
    delivered: [
      confirmed(
        "return_delivered_order_items",
        "Return items of a delivered order. An order takes one return or exchange.",
        Payment.extend({ item_ids: ItemIds }),
        returnItems,
      ),
      confirmed(
        "exchange_delivered_order_items",
        "Exchange items of a delivered order. An order takes one return or exchange.",
        Swap,
        exchangeItems,
      ),
    ],
    always: [
      confirmed(
        "modify_user_address",
        "Change the customer's default address.",
        Address.extend({ user_id: z.string() }),
        moveHouse,
      ),
      defineEffect({
        name: "transfer_to_human_agents",
        description: "Pass the customer to a person, if they ask for one or their request cannot be handled.",
        schema: z.object({ summary: z.string() }),
        risk: "harmless",
        run: () => "Transfer successful",
      }),
    ],
  };
}
