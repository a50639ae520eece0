import { messageOf } from "../contracts/errors.js";

const hooks = new Set<() => unknown>();

/** Has the command line call `hook` once its command has ended, to close what would keep the process alive. */
export function onExit(hook: () => unknown): void {
  hooks.add(hook);
}

/** Calls the hooks, the latest first. The command's work is done, so one that fails draws only a warning. */
export async function runExitHooks(): Promise<void> {
  for (const hook of [...hooks].reverse()) {
    try {
      await hook();
    } catch (error) {
      process.emitWarning(`Closing down failed: ${messageOf(error)}`);
    }
  }
}
