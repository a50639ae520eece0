import { runInNewContext } from "node:vm";
import { type ToolRuntime, tool } from "@langchain/core/tools";
import { z } from "zod";
import {
  type Customer,
  entryOf,
  OrderId,
  orderOf,
  refuse,
  type Shop,
  showOrder,
  toCents,
  type User,
  userOf,
} from "./shop.js";

/** The tools that only read. Whose records they may read comes from the sign-in, never from a model. */
export function toolsOf(shop: Shop) {
  function reading<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    read: (args: z.infer<z.ZodObject<Shape>>, customer: Customer) => string | object,
  ) {
    const schema = z.object(shape);
    const run = (args: unknown, { context }: ToolRuntime<unknown, Customer>) => {
      const result = read(schema.parse(args), context);
      return typeof result === "string" ? result : JSON.stringify(result);
    };
    return tool(run, { name, description, schema });
  }
  const findUser = (fits: (user: User) => boolean) =>
    Object.values(shop.users).find(fits)?.user_id ?? refuse("User not found");
  const alike = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

  const signIn = [
    reading(
      "find_user_id_by_email",
      "Identify the customer by their email.",
      { email: z.string() },
      ({ email }) => findUser((user) => alike(user.email, email)),
    ),
    reading(
      "find_user_id_by_name_zip",
      "Identify the customer by name and zip code, if they cannot give an email that is found.",
      { first_name: z.string(), last_name: z.string(), zip: z.string() },
      ({ first_name, last_name, zip }) =>
        findUser(
          ({ name, address }) =>
            alike(name.first_name, first_name) && alike(name.last_name, last_name) && address.zip === zip,
        ),
    ),
  ];
  const lookUps = [
    reading(
      "get_user_details",
      "The customer's address, payment methods and order ids.",
      { user_id: z.string() },
      ({ user_id }, customer) => userOf(shop, customer, user_id),
    ),
    reading(
      "get_order_details",
      "An order's status, items, address and payments.",
      { order_id: OrderId },
      ({ order_id }, customer) => showOrder(orderOf(shop, customer, order_id)),
    ),
    reading(
      "get_product_details",
      "Every variant of a product, with its item id, price and availability.",
      { product_id: z.string().describe("Not an item id") },
      ({ product_id }) => entryOf(shop.products, product_id) ?? refuse("Product not found"),
    ),
    reading(
      "get_item_details",
      "One variant's options, price and availability.",
      { item_id: z.string() },
      ({ item_id }) =>
        Object.values(shop.products).flatMap(({ variants }) => entryOf(variants, item_id) ?? [])[0] ??
        refuse("Item not found"),
    ),
    reading("list_all_product_types", "The name and id of every product.", {}, () =>
      Object.fromEntries(
        Object.entries(shop.products)
          .map(([id, { name }]) => [name, id])
          .sort(),
      ),
    ),
    reading(
      "calculate",
      "Work out a sum of numbers with + - * / and brackets.",
      { expression: z.string() },
      ({ expression }) =>
        /^[\d+\-*/(). ]+$/.test(expression)
          ? String(toCents(runInNewContext(expression)))
          : refuse("Invalid characters in expression"),
    ),
  ];
  return { signIn, lookUps };
}
