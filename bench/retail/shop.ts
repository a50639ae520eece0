import { z } from "zod";

/** The shop's records, as `db.json` has them. Only the fields that the tools work on are named. */
export interface Shop {
  products: Record<string, { name: string; variants: Record<string, Variant> }>;
  users: Record<string, User>;
  orders: Record<string, Order>;
}

export interface Variant {
  item_id: string;
  options: Record<string, string>;
  price: number;
  available: boolean;
}

export interface Item extends Omit<Variant, "available"> {
  name: string;
  product_id: string;
}

export interface PaymentMethod {
  id: string;
  source: string;
  brand?: string;
  last_four?: string;
  /** Only a gift card has one. */
  balance?: number;
}

export interface User {
  user_id: string;
  name: { first_name: string; last_name: string };
  email: string;
  address: Address;
  payment_methods: Record<string, PaymentMethod>;
}

export interface Order {
  order_id: string;
  user_id: string;
  status: string;
  address: Address;
  items: Item[];
  payment_history: { transaction_type: "payment" | "refund"; amount: number; payment_method_id: string }[];
}

export const Address = z.object({
  address1: z.string(),
  address2: z.string().describe("May be empty"),
  city: z.string(),
  country: z.string().describe("Such as USA"),
  state: z.string().describe("Two letters"),
  zip: z.string(),
});
export type Address = z.infer<typeof Address>;

/** Nobody is known when a chat begins. */
export const Customer = z.object({ userId: z.string().optional() });
export type Customer = z.infer<typeof Customer>;

export const OrderId = z.string().describe("With its #, such as #W0000000");

export function refuse(why: string): never {
  throw new Error(why);
}

export function entryOf<Value>(records: Record<string, Value>, id: string): Value | undefined {
  return Object.hasOwn(records, id) ? records[id] : undefined;
}

/** The customer who has signed in. To them, nobody else's records exist. */
export function userOf(shop: Shop, { userId }: Customer, wanted = userId): User {
  if (!userId) refuse("The customer has yet to be identified, by email or by name and zip code");
  return (wanted === userId && entryOf(shop.users, userId)) || refuse("User not found");
}

export function orderOf(shop: Shop, customer: Customer, id: string): Order {
  const { user_id } = userOf(shop, customer);
  const order = entryOf(shop.orders, id);
  return order?.user_id === user_id ? order : refuse("Order not found");
}

const NO_REQUEST = {
  cancel_reason: null,
  exchange_items: null,
  exchange_new_items: null,
  exchange_payment_method_id: null,
  exchange_price_difference: null,
  return_items: null,
  return_payment_method_id: null,
};

/** The benchmark shows every field of an order, those that are not set included. */
export function showOrder(order: Order): object {
  return { ...order, ...NO_REQUEST, ...order };
}

export const toCents = (amount: number) => Math.round(amount * 100) / 100;
