import { Command } from "commander";
import { z } from "zod";
import { parseInput } from "../../contracts/errors.js";
import { storageFromEnv } from "../../runtime/settings.js";
import { migrate } from "../../runtime/storage/migrate.js";
import { MIGRATIONS } from "../../runtime/storage/migrations.js";
import { grantUse } from "../../runtime/storage/privileges.js";
import { openDatabase } from "../../runtime/storage/storage.js";
import { inline, type JsonFlag, printJson } from "../terminal.js";

/** To Postgres, a grant to `public` is a grant to every role. */
const Role = z
  .string()
  .min(1, "must not be empty")
  .refine((name) => name !== "public", "name one role");

export const migrateCommand = new Command("migrate")
  .description("create the tables or bring them up to date, and do nothing else")
  .option("--grant <role>", "let this role read and write the tables, which it does not own")
  .action(async ({ grant, json }: JsonFlag & { grant?: string }) => {
    const role = parseInput(Role.optional(), grant, "--grant");
    const database = await openDatabase(storageFromEnv(process.env));
    try {
      const [from, to] = [await migrate(database), MIGRATIONS.length];
      if (role) await grantUse(database, role);
      if (json) return printJson({ from, to, granted: role ?? null });
      const state = from === to ? "were already" : "are now";
      console.log(inline(`The tables in ${database.place} ${state} in storage format ${to}.`));
      if (role) console.log(inline(`The role ${role} may read and write them.`));
    } finally {
      await database.close();
    }
  });
