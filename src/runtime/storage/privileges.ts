import pg from "pg";
import { InputError, messageOf } from "../../contracts/errors.js";
import { type Database, type Pool, rewriting } from "./database.js";

/** Postgres's codes for a missing privilege and for a database that is read-only. */
const MAY_NOT_WRITE = ["42501", "25006"];
const NO_SUCH_ROLE = "42704";

export const PRIVILEGES_NEEDED =
  'Connect to a database that is not read-only, as a role that owns the schema "baton" and its tables, or has CREATE ' +
  "on the database to make them. Or have such a role run `baton migrate --grant ROLE` for yours.";

/**
 * Postgres refuses `CREATE SCHEMA IF NOT EXISTS` to a role without CREATE on the database, even if the schema exists.
 * LangGraph's saver and pg-boss both begin with it, so they set up their tables through this pool, which looks first.
 */
export function keepingSchemas(pool: Pool): Pool {
  return rewriting(pool, (sql) =>
    sql.replace(
      /CREATE SCHEMA IF NOT EXISTS "?(\w+)"?/,
      (create, name) => `DO $$ BEGIN IF to_regnamespace('${name}') IS NULL THEN ${create}; END IF; END $$`,
    ),
  );
}

/** Turns Postgres's refusal to write into an error that gives the remedy, and throws any other error as it is. */
export function explainDenial(what: string, remedy = PRIVILEGES_NEEDED) {
  return (error: NodeJS.ErrnoException): never => {
    if (!MAY_NOT_WRITE.includes(error.code ?? "")) throw error;
    throw new InputError(`Cannot set up ${what}: ${messageOf(error)}. ${remedy}`);
  };
}

/** Whether this role can write every table, and also create or alter them if a migration is due. It changes nothing. */
export async function hasPrivileges({ pool }: Database, { toMigrate }: { toMigrate: boolean }) {
  const { rows } = await pool.query<{ uses: boolean; migrates: boolean }>(
    `SELECT NOT current_setting('transaction_read_only')::boolean
              AND coalesce(bool_and(has_table_privilege(pg_class.oid, privilege)), true) AS uses,
            coalesce(has_schema_privilege(to_regnamespace('baton'), 'CREATE'),
                     has_database_privilege(current_database(), 'CREATE'))
              AND coalesce(bool_and(pg_has_role(relowner, 'USAGE')), true) AS migrates
     FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS privilege
     WHERE relnamespace = to_regnamespace('baton') AND relkind = 'r'`,
  );
  return rows.every(({ uses, migrates }) => uses && (migrates || !toMigrate));
}

/** Lets a role read and write the tables, and those that this one adds later. It cannot alter them or their triggers. */
export async function grantUse({ place, pool }: Database, role: string): Promise<void> {
  const grantee = pg.escapeIdentifier(role);
  const grants = `
    GRANT USAGE ON SCHEMA baton TO ${grantee};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA baton TO ${grantee};
    ALTER DEFAULT PRIVILEGES IN SCHEMA baton GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO ${grantee}`;
  await pool.query(grants).catch((error) => {
    if (error.code !== NO_SUCH_ROLE) explainDenial(place)(error);
    throw new InputError(`There is no role ${grantee} for ${place}. Create it first.`);
  });
}
