/**
 * The tests that need each part that a fork may delete: its own, and those that use it as their sample. Each is
 * given by how its path in `test/` starts. Once a part's folder is gone they are left out, and can be deleted too.
 */
export const TESTS_THAT_NEED = {
  "src/workflows/support": [
    "workflows/support.",
    "workflows/support-chat.",
    "cli/attachments.",
    "cli/audit.",
    "cli/chat.",
    "cli/main.",
    "cli/sessions.",
    "console/accessibility.",
    "console/deciding.",
    "contracts/json-schemas.",
    "conversation.studio.",
    "docs/",
    "evals/ablate/ablation.",
    "evals/arms/arms.",
    "evals/cases/",
    "evals/command.",
    "evals/own-suites.",
    "evals/run/paid.",
    "examples/chat-route.",
    "runtime/storage/pooler.",
    "runtime/storage/privileges.",
    "studio.studio.",
  ],
  "src/workflows/procurement": [
    "workflows/procurement.",
    "console/accessibility.",
    "console/console.browser.",
    "console/deciding.",
    "console/two-approvers.",
    "docs/",
  ],
  "src/mcp": ["mcp/", "docs/"],
  "src/worker": [
    "worker/",
    "chaos/",
    "console/queue.",
    "runtime/storage/pooler.",
    "runtime/storage/privileges.",
    "docs/",
  ],
  "src/a2a": ["a2a/", "chaos/", "docs/"],
  "src/console": ["console/", "a2a/", "chaos/", "docs/"],
};
