import { AIMessage } from "@langchain/core/messages";
import type { JsonObject } from "../../contracts/json.js";
import { send } from "../../models/send.js";
import { StandInModel } from "../../models/stand-in.js";
import { HAND_OFF } from "../../nodes/role/fixed-prompt.js";
import type { Dataset } from "../cases/case.js";
import { offline, type Responder, silence } from "../run/responder.js";
import { END } from "./user.js";

/**
 * Plays each case's solution in place of a model, with a user who asks for just that and agrees to everything. A case that then fails
 * cannot be done in that arm, whatever the model.
 */
export function goldResponder({ cases }: Dataset): Responder {
  return {
    ...offline,
    isGold: true,
    layer(trial) {
      const { calls = [], told = [] } = cases.find(({ id }) => id === trial.caseId)?.gold ?? {};
      const roles = [...trial.workflow.roles.values()];
      // Review refuses an identifier that comes from nowhere, and a solution need not look each one up.
      const opening = `Please do this: ${JSON.stringify(calls)}`;
      const left = [...calls];
      let [made, hasFinished] = [0, false];
      const calling = (name: string, args: JsonObject) => {
        made += 1;
        return new AIMessage({ content: "", tool_calls: [{ id: `call_${made}`, name, args }] });
      };

      return async ({ node, request }) => {
        if (node === "user")
          return new AIMessage(hasFinished ? END : request.messages.length > 2 ? "Yes." : opening);
        if (node === "intake" || node === "review") return send(new StandInModel(silence), request, {});

        const [due] = left;
        const owner = roles.find(({ tools, proposes }) =>
          [...tools, ...proposes].some(({ name }) => name === due?.name),
        );
        const handOff = { role: (owner ?? roles[0])?.name ?? "", goal: "Go on." };
        if (node === "controller")
          return calling("route", { why: "It has the next call.", handoffs: hasFinished ? [] : [handOff] });
        if (!due) {
          hasFinished = true;
          return new AIMessage(["Done.", ...told].join(" "));
        }
        if (!request.tools?.some((tool) => tool.function.name === due.name))
          return calling(HAND_OFF, handOff);
        left.shift();
        return calling(due.name, due.args);
      };
    },
  };
}
