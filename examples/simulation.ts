import { tool } from "@langchain/core/tools";
import { defineEffect, defineSimulation, defineWorkflow } from "baton";
import { z } from "zod";

/** All that the workflow can touch. The real one would be given the library's database instead. */
const openLibrary = () => ({
  members: { "4417": "M-201", "9052": "M-202" } as Record<string, string>,
  loans: [
    { id: "LN-7001", member: "M-201", title: "Tide Tables", weeksLeft: 1 },
    { id: "LN-7002", member: "M-201", title: "Knots", weeksLeft: 2 },
    { id: "LN-7003", member: "M-202", title: "Lighthouses", weeksLeft: 1 },
  ],
});

const Member = z.object({ memberId: z.string().optional() });

function desk({ members, loans }: ReturnType<typeof openLibrary>) {
  const loansOf = ({ memberId }: z.infer<typeof Member>) => loans.filter(({ member }) => member === memberId);
  const checkPin = tool(({ pin }) => members[pin] ?? Promise.reject(new Error("the PIN is wrong")), {
    name: "checkPin",
    description: "Identify a member by their PIN.",
    schema: z.object({ pin: z.string() }),
  });
  const listLoans = tool((_, { context }) => JSON.stringify(loansOf(context)), {
    name: "listLoans",
    description: "The loans of the member who has been identified.",
    schema: z.object({}),
  });
  const renew = defineEffect({
    name: "renew",
    description: "Add three weeks to a loan.",
    schema: z.object({ loanId: z.string() }),
    context: Member,
    risk: "record_write",
    confirmedBy: () => "user",
    run({ loanId }, { context }) {
      const loan = loansOf(context).find(({ id }) => id === loanId);
      if (loan) loan.weeksLeft += 3;
      return loan ?? "The member has no such loan.";
    },
  });
  return defineWorkflow({
    name: "library",
    context: Member,
    signIn: { by: [checkPin], as: (memberId) => ({ memberId }) },
    roles: { clerk: { purpose: "Renew members' loans.", tools: [checkPin, listLoans], proposes: [renew] } },
  });
}

export default defineSimulation({
  about: "One model-written case.",
  world: openLibrary,
  workflow: desk,
  cases: [
    {
      id: "renew-one",
      goal: "Renew the book on tides, and learn how many weeks you then have.",
      knows: "Your PIN is 4417. You do not know the loan's number.",
      solution: [
        { name: "checkPin", args: { pin: "4417" } },
        { name: "renew", args: { loanId: "LN-7001" } },
      ],
      told: ["4"],
    },
  ],
});
