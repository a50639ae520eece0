import { workflows } from "../../src/workflows/index.js";
import { bank, desk, payout } from "./workflows.js";

// The real command line. A worker is told where the remote is, and the remote runs only the bank.

const { REMOTE_ORIGIN } = process.env;
workflows.splice(0, workflows.length, ...(REMOTE_ORIGIN ? [payout, desk(REMOTE_ORIGIN)] : [bank]));
await import("../../src/cli/main.js");
