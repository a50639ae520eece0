import { Command } from "commander";
import { tell } from "../../ledger/story.js";
import { dim, inline, type JsonFlag, printJson, warning } from "../terminal.js";
import { withRuntime } from "../with-runtime.js";

export const auditCommand = new Command("audit")
  .description("tell a session's story from its ledger")
  .argument("<session>", "the session's id")
  .option("--verify", "exit with 1 if the hash chain does not verify")
  .action(async (session: string, { json, verify }: JsonFlag & { verify?: boolean }) => {
    const audit = await withRuntime((runtime) => runtime.audit(session));
    if (verify && !audit.valid) process.exitCode = 1;
    if (json) return printJson(audit);

    // An altered payload may have any shape, so a broken chain is listed and not retold.
    for (const event of audit.events) {
      const place = `${String(event.sequence).padStart(3)} ${event.at} ${(event.handoffId ?? "").padEnd(4)}`;
      console.log(
        `${dim(inline(place))}${inline(audit.valid ? tell(event) : `${event.actor}: ${event.type}`)}`,
      );
    }
    const verdict = `The chain of ${audit.events.length} events verifies.`;
    console.log(audit.valid ? verdict : warning(inline(`The chain does not verify: ${audit.problem}.`)));
  });
