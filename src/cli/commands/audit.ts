import { Command, InvalidArgumentError } from "commander";
import { InputError } from "../../contracts/errors.js";
import { parseJsonFile } from "../../contracts/parse-json-file.js";
import { findingsIn } from "../../ledger/findings.js";
import {
  type CheckedLedger,
  checkKeptHead,
  checkLedgerFile,
  writeLedgerFile,
} from "../../ledger/ledger-file.js";
import { readText, save } from "../files.js";
import { showAudit } from "../show/audit.js";
import { inline, type JsonFlag, printJson } from "../terminal.js";
import { withRuntime } from "../with-runtime.js";

interface Flags extends JsonFlag {
  verify?: boolean;
  export?: string;
  file?: string;
  head?: string;
}

export const auditCommand = new Command("audit")
  .description("tell a session's story from its ledger, and account for each handoff and effect")
  .argument("[session]", "the session's id")
  .option("--verify", "exit with 1 if the hash chain does not verify")
  .option("--export <file>", "also write the ledger to a file")
  .option("--file <file>", "audit and verify an exported ledger, with no database")
  .option("--head <hash>", "verify against a head's hash that you kept elsewhere", sha256)
  .action(async (session: string | undefined, flags: Flags) => {
    const own = await read(session, flags.file);
    const checked = flags.head ? checkKeptHead(own, flags.head) : own;
    if (flags.export) await save(flags.export, writeLedgerFile(checked));
    if (!checked.valid && (flags.verify || flags.file || flags.head)) process.exitCode = 1;

    const findings = checked.valid ? findingsIn(checked.events) : undefined;
    if (flags.json) return printJson({ ...checked, ...findings });
    console.log(showAudit(checked, findings));
    if (flags.export) console.log(inline(`Wrote ${flags.export}. Keep the head's hash apart from it.`));
  });

async function read(session: string | undefined, file: string | undefined): Promise<CheckedLedger> {
  if (session !== undefined && file === undefined) return withRuntime((runtime) => runtime.audit(session));
  if (session !== undefined || !file)
    throw new InputError("Name either a session, or an export with --file.");
  const [first, ...more] = parseJsonFile(await readText(file), file);
  if (more.length > 0) throw new InputError(`${file} is not an exported ledger: it holds several values.`);
  return checkLedgerFile(first?.value, file);
}

function sha256(text: string): string {
  if (!/^[\da-f]{64}$/i.test(text)) throw new InvalidArgumentError("Expected 64 hexadecimal digits.");
  return text.toLowerCase();
}
