import { freshDataDir } from "../../fixtures/databases.js";
import { describeSchema } from "./schema-behaviour.js";
import { describeStorage } from "./storage-behaviour.js";

const freshOptions = async () => ({ dataDir: await freshDataDir() });

describeStorage(freshOptions);
describeSchema(freshOptions);
