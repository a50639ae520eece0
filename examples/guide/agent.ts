import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import { lookUpBooking, payBack } from "./workflows/bikes/shop.js";

const refundDeposit = tool(({ bookingId, amount }) => payBack(bookingId, amount), {
  name: "refundDeposit",
  description: "Pay back the deposit of a booking.",
  schema: z.object({ bookingId: z.string(), amount: z.number().positive() }),
});

export const bikeAgent = (model: BaseChatModel) =>
  createAgent({
    model,
    systemPrompt: "Help the customers of a bike hire shop. Refund a deposit only if the bike is returned.",
    tools: [lookUpBooking, refundDeposit],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refundDeposit: true } })],
    checkpointer: new MemorySaver(),
  });
