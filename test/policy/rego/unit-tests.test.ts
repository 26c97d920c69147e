import { expect, test } from "vitest";
import { runUnitTests } from "../../../src/policy/rego/unit-tests.js";
import { rules } from "./support.js";

const RULES = rules(`
  deny contains {"rule": "env", "message": "m"} if glob.match("/w/**/.env", ["/"], input.files[_].path)
  label contains time.weekday(time.now_ns())
  label contains "x" if { input.tool == "both"; two }
  two := n if some n in [1, 2]`);

const run = (body) =>
  runUnitTests({ ...RULES, "rules_test.rego": `package checks\nimport data.gvagent.rules\n${body}` });

test("gives each test's place and outcome", async () => {
  const results = await run(`test_mended if count(rules.deny) == 1 with input.files as [{"path": "/w/.env"}]
    test_fails if count(rules.deny) == 1
    test_throws if rules.label with input.tool as "both"
    test_no_input if not input
    todo_test_later if false
    test_value := 5
    helper := true`);
  const at = (name, line) => ({ name, file: "rules_test.rego", line });
  expect(results).toEqual([
    { ...at("test_mended", 3), outcome: "pass" },
    { ...at("test_fails", 4), outcome: "fail", error: "an expression is false or undefined" },
    { ...at("test_throws", 5), outcome: "error", error: expect.stringMatching(/^rules.rego:6: conflict/) },
    { ...at("test_no_input", 6), outcome: "pass" },
    { ...at("todo_test_later", 7), outcome: "skip" },
    { ...at("test_value", 8), outcome: "fail", error: "its value is 5, not true" },
  ]);
});

test("a test can set the clock, and replace rules and built-ins by values", async () => {
  const results = await run(`test_input if rules.label == {"Monday"} with input.time as "2027-01-04T12:00:00Z"
    test_clock if rules.label == {"Thursday"} with time.now_ns as 0
    test_rule if "x" in rules.label with input.tool as "both" with rules.two as true
    test_builtin if count(rules.deny) == 1 with input.files as [{"path": "/"}] with glob.match as true
    test_still_mended if count(rules.deny) == 1 with input.files as [{"path": "/w/.env"}] with time.now_ns as 0`);
  expect(results.map(({ outcome, error }) => error ?? outcome)).toEqual(Array(5).fill("pass"));
});

test.each([
  ["test_a if not data.misspelt_rule\ntest_b if rules.deny", "rules_test.rego:3: data.misspelt_rule is not defined"],
  ["test_a if not rules.denny", "rules_test.rego:3: data.gvagent.rules.denny is not defined"],
  ["test_a if count(rules.ask) == 0", "rules_test.rego:3: data.gvagent.rules.ask is not defined"],
  ["test_a if rules.deny with rules.too as 1", "rules_test.rego:3: data.gvagent.rules.too is not defined"],
  ["test_a if rules.deny\ntest_a if false", "rules_test.rego:4: test_a is already defined at rules_test.rego:3"],
  ["test_a[name] if { some name in rules.deny }", "rules_test.rego:3: write a test as"],
  ["test_a if rules.deny ==", "rules_test.rego:3: unexpected"],
])("refuses %j", (body, message) => expect(run(body)).rejects.toThrow(message));

test("a test file cannot change the rules that it tests", async () => {
  const files = {
    ...RULES,
    "a_test.rego": 'package gvagent.rules\nask contains {"rule": "a", "message": "b"}\ntwo := 1',
  };
  await expect(runUnitTests(files)).rejects.toThrow(
    "a_test.rego:2: a test file may not add to ask\na_test.rego:3: a test file may not add to two",
  );
});

test("no test files give no results", async () => expect(await runUnitTests(RULES)).toEqual([]));
