import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { bundled } from "../fixtures/bundle.js";

/** A command that runs until it is stopped, once it has printed its first line of JSON. It ends with the test. */
export async function running(env, ...words) {
  return runningFrom(await bundled("src/cli/main.ts"), env, ...words);
}

export async function runningFrom(main, env, ...words) {
  const child = spawn(process.execPath, [main, ...words, "--json"], { env, cwd: env.BATON_DATA_DIR });
  onTestFinished(() => void child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const exited = once(child, "close").then(([code]) => ({ code, stderr }));
  const printed = [];
  const lines = createInterface(child.stdout).on("line", (line) => printed.push(JSON.parse(line)));
  await Promise.race([once(lines, "line"), exited]);
  if (printed.length === 0) throw new Error(`baton ${words.join(" ")} ended at once: ${stderr}`);

  return {
    ...printed[0],
    printed,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

/** Calls the API at `url`: a GET, or with a body a POST. */
export function client(url, headers) {
  return async (path, body = undefined) => {
    const response = await fetch(`${url}/api${path}`, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers: { ...headers, "Content-Type": "application/json" },
    });
    return { status: response.status, body: await response.json() };
  };
}
