import { type Conversation, parseConversations } from "../contracts/conversation.js";
import { readText } from "./files.js";

export async function readConversations(file: string): Promise<Conversation[]> {
  return parseConversations(await readText(file), file);
}
