import { InputError, messageOf } from "../contracts/errors.js";

/** The default export of a team's own module. jiti reads TypeScript on any Node, in a CommonJS project too. */
export async function importDefault(path: string, name: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // The module imports the Baton that is running, so that `instanceof` holds for the errors that a workflow throws.
  const virtualModules = {
    baton: await import("../index.js"),
    "baton/a2a": await import("../a2a/index.js"),
    "baton/mcp": await import("../mcp/index.js"),
  };
  try {
    const jiti = createJiti(path, { virtualModules, tsconfigPaths: true });
    return (await jiti.import<{ default?: unknown }>(path)).default;
  } catch (cause) {
    const reason = messageOf(cause).trim().replace(/\.$/, "");
    throw new InputError(`Cannot load ${name}: ${reason}\nBATON_DEBUG=1 shows the stack.`, { cause });
  }
}
