import { tool } from "@langchain/core/tools";
import { type BaseStore, getStore } from "@langchain/langgraph";
import { defineEffect, defineWorkflow } from "baton";
import { z } from "zod";

const Caller = z.object({ customerId: z.string() });

/** The namespace comes from the trusted context, so no model can reach another customer's notes. */
const notesOf = ({ customerId }: z.infer<typeof Caller>) => ["customers", customerId];

const recall = tool(
  async (_, { context }) => (await getStore()?.get(notesOf(context), "seat"))?.value ?? "Nothing is known.",
  { name: "recall", description: "The seat that the customer likes.", schema: z.object({}) },
);

const remember = defineEffect({
  name: "remember",
  description: "Note the seat that the customer likes.",
  schema: z.object({ seat: z.enum(["aisle", "window"]) }),
  context: Caller,
  risk: "harmless",
  async run(note, { store, context }) {
    if (!store) throw new Error("there is no store");
    await store.put(notesOf(context), "seat", note);
    return "Noted.";
  },
});

export const seats = defineWorkflow({
  name: "seats",
  context: Caller,
  roles: { agent: { purpose: "Help to choose a seat.", tools: [recall], proposes: [remember] } },
});

/** `forget` erases a session and not the store, so erasing a customer takes this too. */
export function eraseCustomer(store: BaseStore, customerId: string) {
  return store.delete(notesOf({ customerId }), "seat");
}
