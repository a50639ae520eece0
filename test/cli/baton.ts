import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { emptyDir } from "../fixtures/databases.js";

export const EXAMPLE = resolve("src/workflows/support/example.json");

const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

/** Runs the command line as real processes, in an empty folder and with `env` as their only settings. */
export async function commandLine(env: NodeJS.ProcessEnv = {}) {
  const cwd = await emptyDir();
  const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 26 };

  const typing = (input: string, ...words: string[]) =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
      const args = ["--import", TSX, resolve("src/cli/main.ts"), ...words];
      execFile(process.execPath, args, options, (error, stdout, stderr) =>
        done({ code: error ? error.code : 0, stdout, stderr }),
      ).stdin?.end(input);
    });
  const baton = (...words: string[]) => typing("", ...words);

  /** Fails unless the command succeeds, and prints one JSON value and nothing else. */
  async function json(...words: string[]) {
    const { code, stdout, stderr } = await baton(...words, "--json");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    return JSON.parse(stdout);
  }
  return { cwd, baton, json, typing };
}

/** A failure with nothing on standard output, and one line on standard error: so no stack trace. */
export function failure(code: number, message: RegExp) {
  return { code, stdout: "", stderr: expect.stringMatching(new RegExp(`^baton: .*${message.source}.*\\n$`)) };
}
