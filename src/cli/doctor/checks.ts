import { existsSync } from "node:fs";
import { join } from "node:path";
import { isObject, parseJson } from "../../contracts/json.js";
import { storageFromEnv } from "../../runtime/settings.js";
import { readFormat } from "../../runtime/storage/migrate.js";
import { MIGRATIONS } from "../../runtime/storage/migrations.js";
import { hasPrivileges, PRIVILEGES_NEEDED } from "../../runtime/storage/privileges.js";
import { openDatabase } from "../../runtime/storage/storage.js";
import { readText } from "../files.js";

export interface CheckResult {
  /** `note` is something to know, and fails nothing. */
  status: "ok" | "note" | "failed";
  says: string;
}

export const ok = (says: string): CheckResult => ({ status: "ok", says });
export const note = (says: string): CheckResult => ({ status: "note", says });
export const failed = (says: string): CheckResult => ({ status: "failed", says });

/** A CommonJS project runs, but TypeScript gives it another copy of LangChain's types than it gives Baton. */
export async function checkPackage(folder: string): Promise<CheckResult> {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return ok("There is no package.json here to check.");
  const manifest = parseJson(await readText(file));
  if (!isObject(manifest)) return note("package.json does not hold a JSON object. Mend it.");
  return manifest.type === "module"
    ? ok("ES modules")
    : note(
        'package.json lacks "type": "module", so tools may not type-check. Run `npm pkg set type=module`.',
      );
}

/** This check runs no migration, since workers of an older release may still be using the database. */
export async function checkDatabase(env: NodeJS.ProcessEnv): Promise<CheckResult> {
  const database = await openDatabase(storageFromEnv(env), 0);
  try {
    const { place, pool } = database;
    const format = await readFormat(database);
    if (!(await hasPrivileges(database, { toMigrate: format < MIGRATIONS.length })))
      return failed(`Cannot write to ${place}. ${PRIVILEGES_NEEDED}`);
    const { rows } = await pool.query<{ server_version: string }>("SHOW server_version");
    const state =
      format === MIGRATIONS.length
        ? "Its tables are up to date."
        : `The next command will ${format === 0 ? "create its tables" : `migrate it to format ${MIGRATIONS.length}`}.`;
    return ok(`PostgreSQL ${rows[0]?.server_version.split(" ")[0]}, in ${place}. ${state}`);
  } finally {
    await database.close();
  }
}
