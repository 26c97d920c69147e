import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { compileRules } from "../../../src/policy/rego/compile.js";
import { loadRules } from "../../../src/policy/rego/evaluate.js";
import { runUnitTests } from "../../../src/policy/rego/unit-tests.js";
import { opaEval } from "./support.js";

const HEAD = "package gvagent.rules\n";
const SPREAD = {
  "a.rego": `# METADATA\n# title: Rules\n${HEAD}import rego.v1\nimport data.acme.one as it\nimport input.tool
deny contains {"rule": "a", "message": it.name} if tool == "x"
default level := "low"
size(1) := "one"
table.a := it.name
label contains $"é😀 {it.name} {tool} it.name {level} {size(1)} {size(2)} {size(3)} {table}"
label contains it if some it in ["local"]
label contains kept({"it": "key"}.it)
kept(it) := it if false else := concat("-", [it, data.acme.one.name])
# METADATA
# title: Own
label contains $"chain {[link.annotations.title | some link in rego.metadata.chain()]}"`,
  "b.rego": `package gvagent["rules"] import data.acme["two"] # note\n\tas it\nimport future.keywords.in
deny contains {"rule": "b", "message": it.name} if input.tool == "x"
level := "high" if input.tool == "x"
size(2) := it.name
table[key] := 1 if some key in it.keys
label contains "with" if it.name == "mock" with it.name as "mock"
label contains "every" if every key in it.keys { key in it.keys }
label contains \`raw\n{it}\` # it`,
  "c d/c.rego": `${HEAD}import rego.v1
deny contains {"rule": "c", "message": it} if input.tool == "x"
it := "sibling"
it__in0_0 := "taken"
default size(_) := "other"
label contains it__in0_0
label contains tool if tool = "unbound"`,
  "d.rego": `${HEAD}import data.acme.one\ndeny contains {"rule": "d", "message": one.name} if input.tool == "x"`,
  "one.rego": 'package acme.one\nname := "first"',
  "two.rego": 'package acme.two\nname := "second"\nkeys contains "k"',
  "two-more.rego": "package acme.two\nimport data.acme.one\nkeys contains one.name",
};

test("rules that are spread over files give the same bytes in every build", { timeout: 60_000 }, async () => {
  const hashes = new Set();
  for (let count = 0; count < 30; count++) hashes.add(hash("sha256", (await compileRules(SPREAD)).wasm));
  expect(hashes.size).toBe(1);
});

test("they mean what they do in OPA, where an import holds for its own file", async () => {
  const { evaluate } = await loadRules((await compileRules(SPREAD)).wasm);
  for (const input of [{ tool: "x" }, { tool: "y" }]) {
    const { deny, label } = await opaEval(SPREAD, "data.gvagent.rules", input);
    const byRule = (a, b) => a.rule.localeCompare(b.rule);
    expect(evaluate(input)).toEqual({ deny: deny.sort(byRule), ask: [], allow: [], label });
  }
});

test("the recorded clock and an import named time stay apart", async () => {
  const { wasm } = await compileRules({
    "a.rego": `${HEAD}import input.request as time\nlabel contains time.now_ns`,
    "b.rego": `${HEAD}import input.tool\nlabel contains $"{tool} {time.now_ns()} {tool}"`,
  });
  const input = { tool: "t", request: { now_ns: "own" }, time: "1970-01-01T00:00:01Z" };
  expect((await loadRules(wasm)).evaluate(input).label).toEqual(["own", "t 1000000000 t"]);
});

test("a fault at run time names the author's file and line", async () => {
  const files = {
    "a.rego": `${HEAD}label contains two\nlabel contains "a" if keys\n`,
    "b c.rego": `# note\n${HEAD}\ntwo := n if { input.tool == "two"; some n in ["a", "b"] }`,
    "d.rego": `${HEAD}keys := {"k": n | input.tool == "keys"; some n in [1, 2]}`,
  };
  const { evaluate } = await loadRules((await compileRules(files)).wasm);
  expect(() => evaluate({ tool: "two" })).toThrow(/^b c\.rego:4: conflict/);
  expect(() => evaluate({ tool: "keys" })).toThrow(/^d\.rego:2: conflict/);
  const tests = { "a_test.rego": `${HEAD}test_two if two with input.tool as "two"` };
  expect(await runUnitTests({ ...files, ...tests })).toMatchObject([
    { file: "a_test.rego", line: 2, error: expect.stringMatching(/^b c\.rego:4: conflict/) },
  ]);
});

test.each([
  [`${HEAD}label contains "b" if lib.has_role("b")`, /^b.rego:2: lib.has_role is neither/],
  [`${HEAD}import data.gvagent.lib\nlabel contains "b"`, /^b.rego:2: import data.gvagent.lib unused/],
  [`${HEAD}import future.keywords.not\nlabel contains "b"`, /^b.rego:2: /],
  ['package acme\n\nlists.hosts contains "b"', /^c.rego:2: data.acme.lists.hosts is also defined at b.rego:3/],
])("a fault at build time does too: %j", async (text, message) => {
  const files = {
    "a.rego": `${HEAD}import data.gvagent.lib\nlabel contains h if { lib.has_role("a"); some h in data.acme.lists.hosts }`,
    "b.rego": text,
    "c.rego": 'package acme.lists\nhosts contains "c"',
  };
  await expect(compileRules(files)).rejects.toThrow(message);
});
