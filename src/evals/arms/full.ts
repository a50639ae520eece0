import type { ContextPolicy } from "../../contracts/context-policy.js";
import { contextShowing, exchangesIn } from "./transcript.js";

/** The whole history, whatever the budget. */
export const fullPolicy: ContextPolicy = {
  name: "full",
  build: (request) => contextShowing(exchangesIn(request.memory).flat(), request),
};
