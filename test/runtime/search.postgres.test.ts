import { openStorage } from "../../src/runtime/storage/storage.js";
import { freshDatabaseUrl } from "../fixtures/databases.js";
import { describeSearch } from "./search-behaviour.js";

describeSearch("on a server", async () => openStorage({ databaseUrl: await freshDatabaseUrl() }));
