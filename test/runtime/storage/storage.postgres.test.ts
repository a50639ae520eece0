import { freshDatabaseUrl } from "../../fixtures/databases.js";
import { describeSchema } from "./schema-behaviour.js";
import { describeStorage } from "./storage-behaviour.js";

const freshOptions = async () => ({ databaseUrl: await freshDatabaseUrl() });

describeStorage(freshOptions);
describeSchema(freshOptions);
