import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { QUICK_WASM } from "./test/fixtures/quick-wasm.js";
import { SlowFirst } from "./test/fixtures/slow-first.js";
import { TESTS_THAT_NEED } from "./test/optional-parts.js";

/** No test may reach a hosted model, a tracing service or a developer's own database. */
const env = {
  BATON_MODEL: "",
  OPENAI_API_KEY: "",
  OPENAI_BASE_URL: "",
  DATABASE_URL: "",
  DATABASE_DIRECT_URL: "",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  LANGGRAPH_CLI_NO_ANALYTICS: "1",
};

/** Tests that need more than Node are named `*.NAME.test.ts`, and run by `npm run test:NAME`. */
const APART = ["postgres", "studio", "browser", "package"];
const filesOf = (name: string) => `test/**/*.${name}.test.ts`;

const orphans = Object.entries(TESTS_THAT_NEED)
  .filter(([part]) => !existsSync(resolve(import.meta.dirname, part)))
  .flatMap(([, starts]) => starts.map((start) => `test/${start}${start.endsWith("/") ? "**" : "*"}`));

const project = (name: string, include: string[], exclude: string[] = []) => ({
  resolve: {
    alias: {
      "baton/a2a": resolve(import.meta.dirname, "src/a2a/index.ts"),
      "baton/mcp": resolve(import.meta.dirname, "src/mcp/index.ts"),
      baton: resolve(import.meta.dirname, "src/index.ts"),
    },
  },
  test: {
    name,
    include,
    exclude: [...exclude, ...orphans],
    env,
    setupFiles: "test/fixtures/file-setup.ts",
    // Files share their worker's modules, since loading LangChain takes longer than most files' tests.
    isolate: false,
    execArgv: QUICK_WASM,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

export default defineConfig({
  test: {
    // A fork may have deleted all that a project tests.
    passWithNoTests: orphans.length > 0,
    // Many tests wait on processes, so even two cores are better used by two workers.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    globalSetup: "test/fixtures/global-setup.ts",
    sequence: { sequencer: SlowFirst },
    projects: [
      project("offline", ["test/**/*.test.ts"], APART.map(filesOf)),
      ...APART.map((name) => project(name, [filesOf(name)])),
    ],
  },
});
