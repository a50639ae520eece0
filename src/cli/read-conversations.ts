import { type Conversation, parseConversations } from "../formats/conversation.js";
import { readText } from "./files.js";

export async function readConversations(file: string): Promise<Conversation[]> {
  return parseConversations(await readText(file), file);
}
