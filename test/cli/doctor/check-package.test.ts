import { expect, test } from "vitest";
import { checkPackage } from "../../../src/cli/doctor/checks.js";
import { projectWith } from "../../fixtures/project.js";

test.each([
  ['\ufeff{"type": "module"}', "ok", "ES modules"],
  ["{}", "note", "npm pkg set type=module"],
  ['{"type": "commonjs"}', "note", "npm pkg set type=module"],
  ["{", "note", "does not hold a JSON object"],
])("a package.json of %j is found %s", async (text, status, says) => {
  const found = await checkPackage(await projectWith({ "package.json": text }));

  expect(found).toEqual({ status, says: expect.stringContaining(says) });
});

test("a folder with no package.json passes", async () => {
  expect((await checkPackage(await projectWith({}))).status).toBe("ok");
});
