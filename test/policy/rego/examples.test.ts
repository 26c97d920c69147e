import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { compileRules } from "../../../src/policy/rego/compile.js";
import { runUnitTests } from "../../../src/policy/rego/unit-tests.js";

const EXAMPLES = new URL("../../../policies/examples/", import.meta.url);

async function expectPassing(files) {
  const results = await runUnitTests(files);
  expect(results).not.toEqual([]);
  expect(results.filter(({ outcome }) => outcome !== "pass")).toEqual([]);
}

test.each(readdirSync(EXAMPLES))("%s passes its unit tests, and has a scenario for each rule", async (name) => {
  const read = (file) => readFileSync(new URL(`${name}/${file}`, EXAMPLES), "utf8");
  const files = { "rules.rego": read("rules.rego"), "rules_test.rego": read("rules_test.rego") };
  await expectPassing(files);
  const named = parse(read(`${name}.test.yaml`)).cases.flatMap(({ rule }) => rule ?? []);
  expect(named).toEqual(expect.arrayContaining((await compileRules(files)).ruleNames));
});

test("the manual's rule passes the manual's test", async () => {
  const manual = readFileSync(new URL("../../../docs/rego.md", import.meta.url), "utf8");
  const [rule, check] = Array.from(manual.matchAll(/```rego\n(.*?)```/gs), ([, code]) => code);
  await expectPassing({ "rules.rego": rule, "rules_test.rego": check });
});
