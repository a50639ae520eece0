import { defineWorkflow } from "baton";
import { mcpTools } from "baton/mcp";

/** A role that reads a folder freely, and changes it only once staff agree. */
export async function archiveOf(folder: string) {
  const files = await mcpTools(
    "files",
    { command: "node", args: ["node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", folder] },
    {
      trusted: true,
      only: ["list_directory", "read_text_file", "write_file"],
      effects: {
        write_file: { question: ({ path }) => `Write ${path}?`, madeUp: ["path"], editable: ["content"] },
      },
    },
  );
  const archive = defineWorkflow({
    name: "archive",
    roles: { archivist: { purpose: `Keep the notes in ${folder}.`, ...files } },
  });
  return { archive, close: files.close };
}
