import { spawn } from "node:child_process";
import { once } from "node:events";
import { REMOTE_TOKEN } from "./workflows.js";

/** Another Baton, which offers the bank over A2A and runs its sessions itself. */
export class Remote {
  stderr = "";

  constructor(script, env, port) {
    this.origin = `http://127.0.0.1:${port}`;
    const approvers = [{ name: "desk", token: REMOTE_TOKEN, may: ["delegate"] }];
    const args = [script, "serve", "--a2a", "bank", "--port", `${port}`, "--rate-limit", "1000000"];
    const options = { env: { ...env, BATON_APPROVERS: JSON.stringify(approvers) }, cwd: env.BATON_DATA_DIR };
    this.spawn = () => spawn(process.execPath, args, options);
    this.start();
  }

  start() {
    this.child = this.spawn();
    this.exited = once(this.child, "close").then(([code, signal]) => code ?? signal);
    this.ready = Promise.race([once(this.child.stdout, "data"), this.exited]);
    this.child.stdout.resume();
    this.child.stderr.on("data", (text) => {
      this.stderr += text;
    });
  }

  stop(signal) {
    this.child.kill(signal);
    return this.exited;
  }
}
