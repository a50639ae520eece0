import { readdirSync, readFileSync } from "node:fs";

const paths = [
  "README.md",
  "README.zh-CN.md",
  "CHANGELOG.md",
  ...readdirSync("docs", { recursive: true }).map((name) => `docs/${name}`),
];

export const pages = paths
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(path, "utf8") }));

export const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export function blocksOf({ text }, language) {
  return [...text.matchAll(FENCED)].filter(([, given]) => given === language).map(([, , block]) => block);
}
