import type { RunResult } from "../runtime/run-result.js";
import type { Runtime } from "../runtime/runtime.js";
import { askDecision } from "./ask-decision.js";
import { howToDecide } from "./show/escalation.js";
import { showProgress } from "./show/progress.js";
import { showRun } from "./show/run.js";
import { commandLine, dim, type JsonFlag, printJson } from "./terminal.js";
import { type OpenOptions, withRuntime } from "./with-runtime.js";

/** Runs a session, shows what happens, and at a terminal asks for each decision until the person leaves it. */
export async function drive(
  act: (runtime: Runtime) => Promise<RunResult>,
  { json, create }: JsonFlag & Pick<OpenOptions, "create">,
): Promise<void> {
  if (json) return printJson(await withRuntime(act, { create }));

  let run = await withRuntime(act, { create, onEvent: showProgress });
  while (true) {
    console.log(showRun(run));
    const [first] = run.pending;
    // A second approval is someone else's to give.
    const canAsk = first && !first.effect?.firstApprover && process.stdin.isTTY && process.stdout.isTTY;
    const decided = canAsk && (await askDecision(first));
    if (!decided) break;
    run = decided;
  }
  for (const escalation of run.pending) console.log(howToDecide(escalation));
  if (run.pending.length === 0) console.log(dim(`Its story: ${commandLine(`audit ${run.sessionId}`)}`));
}
