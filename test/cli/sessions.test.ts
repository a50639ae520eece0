import { freshDataDir } from "../fixtures/databases.js";
import { approvalBehaviour } from "./approval-behaviour.js";
import { sessionBehaviour } from "./session-behaviour.js";

const settings = async () => ({ BATON_DATA_DIR: await freshDataDir() });

approvalBehaviour(settings);
sessionBehaviour(settings);
