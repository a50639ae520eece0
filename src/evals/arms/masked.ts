import type { ContextPolicy } from "../../contracts/context-policy.js";
import { contextShowing, exchangesIn, type Line } from "./transcript.js";

const mask = (line: Line): Line => (line.role === "tool" ? { role: "tool", text: "[left out]" } : line);

/** The whole history, whatever the budget, with a mark in place of each tool result. */
export const maskedPolicy: ContextPolicy = {
  name: "masked",
  build: (request) => contextShowing(exchangesIn(request.memory).flat().map(mask), request),
};
