import { defineWorkflow } from "baton";
import { remoteAgent } from "baton/a2a";
import { expectTypeOf } from "vitest";
import { z } from "zod";

// A remote role's result is typed by its `returns`.
defineWorkflow({
  name: "desk",
  roles: {
    finance: {
      purpose: "Pay.",
      returns: z.object({ sum: z.number() }),
      ...remoteAgent({ url: "http://localhost" }),
    },
  },
  route({ results }) {
    expectTypeOf(results.finance).toEqualTypeOf<{ sum: number } | undefined>();
    return { to: [] };
  },
});
