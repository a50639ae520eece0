import { type BaseMessage, type ContentBlock, HumanMessage, ToolMessage } from "@langchain/core/messages";

/** A standard block that holds the bytes of an image or a file, in base64. */
type Media = ContentBlock & { data: string; mimeType: string; metadata?: { filename?: string } };

export function isMedia(block: ContentBlock): block is Media {
  const { type, data, mimeType } = block;
  return (type === "image" || type === "file") && typeof data === "string" && typeof mimeType === "string";
}

export const blocksOf = ({ content }: BaseMessage): ContentBlock[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const dataUrl = ({ mimeType, data }: Media) => `data:${mimeType};base64,${data}`;

function forOpenAi(block: Media): ContentBlock {
  if (block.type === "image") return { type: "image_url", image_url: { url: dataUrl(block) } };
  const filename = block.metadata?.filename ?? "document.pdf";
  return { type: "file", file: { filename, file_data: dataUrl(block) } };
}

/** The form for each client that would drop a standard block, or refuse it. `place` is unique in the request. */
const FORMS: Record<string, (block: Media, place: string) => ContentBlock> = {
  openai: forOpenAi,
  azure_openai: forOpenAi,
  ollama: (block) =>
    block.type === "image"
      ? forOpenAi(block)
      : { type: "text", text: `(A file of type ${block.mimeType} is attached, which you cannot be shown.)` },
  // Bedrock refuses two documents of one name, and a name with a dot.
  chat_bedrock_converse: ({ type, data, mimeType }, place) => ({
    type,
    source_type: "base64",
    mime_type: mimeType,
    data,
    metadata: { name: `document-${place}` },
  }),
};

/** Images and files as a client takes them. Few take any in a tool's result, so those follow the results. */
export function withMediaFor(client: string, messages: BaseMessage[]): BaseMessage[] {
  const form = FORMS[client] ?? ((block: Media) => block);
  const waiting: ContentBlock[] = [];
  return messages.flatMap((message, at) => {
    const blocks = blocksOf(message);
    const content = blocks.map((block, index) => (isMedia(block) ? form(block, `${at}-${index}`) : block));
    if (!ToolMessage.isInstance(message)) {
      return message.type === "human" && blocks.some(isMedia) ? new HumanMessage({ content }) : message;
    }
    const media = content.filter((_, index) => isMedia(blocks[index] as ContentBlock));
    const { text, tool_call_id, artifact, status } = message;
    const result =
      media.length > 0
        ? new ToolMessage({ content: text || "(attached)", tool_call_id, artifact, status })
        : message;
    waiting.push(...media);
    if (waiting.length === 0 || messages[at + 1]?.type === "tool") return result;
    const heading = { type: "text", text: "The results above came with these attachments." };
    return [result, new HumanMessage({ content: [heading, ...waiting.splice(0)] })];
  });
}
