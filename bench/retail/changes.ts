import {
  type Address,
  type Customer,
  entryOf,
  type Item,
  type Order,
  orderOf,
  type PaymentMethod,
  refuse,
  type Shop,
  showOrder,
  toCents,
  userOf,
  type Variant,
} from "./shop.js";

/** A change that the shop's rules allow. Each function below returns one, or throws the reason why not. */
export interface Change {
  /** What the customer is asked to confirm. */
  request: string[];
  /** Makes the change, and returns the record as it then stands. */
  apply(): object;
}

type OnOrder<Args> = Args & { order_id: string };
type Payment = OnOrder<{ payment_method_id: string }>;
type Swap = Payment & { item_ids: string[]; new_item_ids: string[] };

export function cancel(
  shop: Shop,
  customer: Customer,
  { order_id, reason }: OnOrder<{ reason: string }>,
): Change {
  const order = orderOf(shop, customer, order_id);
  if (order.status !== "pending") refuse("Non-pending order cannot be cancelled");
  const payments = order.payment_history.map(({ amount, transaction_type, payment_method_id }) => ({
    amount: transaction_type === "payment" ? amount : -amount,
    method: methodOf(shop, customer, payment_method_id),
  }));
  return {
    request: [
      `Shall I cancel order ${order_id}, as "${reason}"?`,
      ...order.items.map((item) => `- ${nameOf(item)}`),
      ...payments.map(({ amount, method }) => settlement(-amount, method)),
    ],
    apply() {
      for (const { amount, method } of payments) charge(order, method, -amount);
      return changed(order, { status: "cancelled", cancel_reason: reason });
    },
  };
}

export function readdress(
  shop: Shop,
  customer: Customer,
  { order_id, ...address }: OnOrder<Address>,
): Change {
  const order = orderOf(shop, customer, order_id);
  if (!order.status.startsWith("pending")) refuse("Non-pending order cannot be modified");
  return {
    request: [`Shall I send order ${order_id} to ${inLine(address)}?`],
    apply: () => changed(order, { address }),
  };
}

export function moveHouse(
  shop: Shop,
  customer: Customer,
  { user_id, ...address }: Address & { user_id: string },
): Change {
  const user = userOf(shop, customer, user_id);
  return {
    request: [`Shall I make your default address ${inLine(address)}?`],
    apply: () => Object.assign(user, { address }),
  };
}

export function repay(shop: Shop, customer: Customer, { order_id, payment_method_id }: Payment): Change {
  const order = orderOf(shop, customer, order_id);
  if (!order.status.startsWith("pending")) refuse("Non-pending order cannot be modified");
  const [first, second] = order.payment_history;
  if (!first || second) refuse("There should be exactly one payment for a pending order");
  if (first.payment_method_id === payment_method_id)
    refuse("The new payment method should be different from the current one");
  const from = methodOf(shop, customer, first.payment_method_id);
  const to = methodOf(shop, customer, payment_method_id, first.amount);
  return {
    request: [
      `Shall I change how order ${order_id} is paid?`,
      settlement(first.amount, to),
      settlement(-first.amount, from),
    ],
    apply() {
      charge(order, to, first.amount);
      charge(order, from, -first.amount);
      return showOrder(order);
    },
  };
}

export function replaceItems(shop: Shop, customer: Customer, swap: Swap): Change {
  const order = orderOf(shop, customer, swap.order_id);
  if (order.status !== "pending") refuse("Non-pending order cannot be modified");
  const { pairs, difference, method, lines } = swapIn(shop, customer, order, swap);
  return {
    request: [
      `Shall I change these items of order ${order.order_id}?`,
      ...lines,
      "The order cannot be changed or cancelled afterwards, so please check that these are all the items.",
    ],
    apply() {
      charge(order, method, difference);
      for (const [item, { item_id, price, options }] of pairs)
        Object.assign(item, { item_id, price, options });
      return changed(order, { status: "pending (item modified)" });
    },
  };
}

export function exchangeItems(shop: Shop, customer: Customer, swap: Swap): Change {
  const order = orderOf(shop, customer, swap.order_id);
  if (order.status !== "delivered") refuse("Non-delivered order cannot be exchanged");
  const { difference, method, lines } = swapIn(shop, customer, order, swap);
  return {
    request: [`Shall I exchange these items of order ${order.order_id}?`, ...lines, ONLY_ONCE],
    apply: () =>
      changed(order, {
        status: "exchange requested",
        exchange_items: swap.item_ids.toSorted(),
        exchange_new_items: swap.new_item_ids.toSorted(),
        exchange_payment_method_id: method.id,
        exchange_price_difference: difference,
      }),
  };
}

export function returnItems(
  shop: Shop,
  customer: Customer,
  { order_id, item_ids, payment_method_id }: Payment & { item_ids: string[] },
): Change {
  const order = orderOf(shop, customer, order_id);
  if (order.status !== "delivered") refuse("Non-delivered order cannot be returned");
  const method = methodOf(shop, customer, payment_method_id);
  if (method.balance === undefined && method.id !== order.payment_history[0]?.payment_method_id)
    refuse("Payment method should be the original payment method");
  const items = itemsOf(order, item_ids);
  const total = toCents(items.reduce((sum, { price }) => sum + price, 0));
  return {
    request: [
      `Shall I return these items of order ${order_id}?`,
      ...items.map((item) => `- ${nameOf(item)}`),
      settlement(-total, method),
      ONLY_ONCE,
    ],
    apply: () =>
      changed(order, {
        status: "return requested",
        return_items: item_ids.toSorted(),
        return_payment_method_id: method.id,
      }),
  };
}

const ONLY_ONCE = "An order takes only one return or exchange, so please check that these are all the items.";

function swapIn(
  shop: Shop,
  customer: Customer,
  order: Order,
  { item_ids, new_item_ids, payment_method_id }: Swap,
) {
  const items = itemsOf(order, item_ids);
  if (items.length !== new_item_ids.length) refuse("The number of items to be exchanged should match");
  const pairs = items.map((item, index): [Item, Variant] => {
    const id = new_item_ids[index] ?? "";
    const variant =
      entryOf(shop.products[item.product_id]?.variants ?? {}, id) ?? refuse("Variant not found");
    return variant.available ? [item, variant] : refuse(`New item ${id} not found or available`);
  });
  const difference = toCents(pairs.reduce((sum, [item, variant]) => sum + variant.price - item.price, 0));
  const method = methodOf(shop, customer, payment_method_id, difference);
  const swaps = pairs.map(([item, variant]) => `- ${nameOf(item)}, for ${nameOf({ ...item, ...variant })}`);
  return { pairs, difference, method, lines: [...swaps, settlement(difference, method)] };
}

/** An id that is given twice stands for two of that item. */
function itemsOf(order: Order, ids: readonly string[]): Item[] {
  const left = [...order.items];
  return ids.flatMap((id) => {
    const index = left.findIndex(({ item_id }) => item_id === id);
    return index < 0 ? refuse(`Item ${id} not found`) : left.splice(index, 1);
  });
}

function methodOf(shop: Shop, customer: Customer, id: string, toPay = 0): PaymentMethod {
  const method = entryOf(userOf(shop, customer).payment_methods, id) ?? refuse("Payment method not found");
  return (method.balance ?? toPay) < toPay ? refuse("Insufficient gift card balance") : method;
}

/** A negative amount is a refund. */
function charge(order: Order, method: PaymentMethod, amount: number): void {
  const transaction_type = amount > 0 ? "payment" : "refund";
  order.payment_history.push({ transaction_type, amount: Math.abs(amount), payment_method_id: method.id });
  if (method.balance !== undefined) method.balance = toCents(method.balance - amount);
}

const changed = (order: Order, fields: object) => showOrder(Object.assign(order, fields));

function settlement(amount: number, { source, brand, last_four }: PaymentMethod): string {
  const method = brand
    ? `card (${brand}) ending in ${last_four}`
    : source === "paypal"
      ? "PayPal"
      : "gift card";
  return `$${Math.abs(amount).toFixed(2)} will be ${amount > 0 ? "charged" : "refunded"} to your ${method}.`;
}

const nameOf = ({ name, options, price }: Item) =>
  `${name} (${Object.entries(options)
    .map((option) => option.join(" "))
    .join(", ")}; $${price.toFixed(2)})`;

const inLine = ({ address1, address2, city, state, zip, country }: Address) =>
  [address1, address2, city, `${state} ${zip}`, country].filter(Boolean).join(", ");
