import { defineEffect, defineWorkflow } from "baton";
import { z } from "zod";

const bookRoom = defineEffect({
  name: "bookRoom",
  description: "Book a meeting room.",
  schema: z.object({ room: z.string(), day: z.string() }),
  risk: "record_write",
  run: ({ room, day }) => `${room} is booked for ${day}`,
});

export const rooms = defineWorkflow({
  name: "rooms",
  roles: { booker: { purpose: "Book the room that the user asks for.", proposes: [bookRoom] } },
});
