// The language's own constructs, and each known mismatch of stock wasm, answer as under `opa eval`.
import { expect, test } from "vitest";
import { buildModule } from "../../../src/policy/rego/build.js";
import { loadModule } from "../../../src/policy/rego/module.js";
import { opaEval } from "./support.js";

const EXPRESSIONS = String.raw`glob.match("/w/**/.env", ["/"], "/w/.env")
glob.match("/w/**", ["/"], "/w/a\nb")
glob.match("a?", ["/"], "aé")
net.cidr_contains("10.0.0.0/8", "::ffff:10.1.2.3")
to_number("+30") > 20
to_number("007") == 7
replace("abc", "", "-")
sprintf("%v %q", [{"b": {2, 1}, "a": null}, "é\n"])
regex.split("(,)", "a,b")
9007199254740993 + 2
[1 / 3, 0.1 + 0.2 == 0.3, 7 % 4, 2 * 2.5]
1 / input.request.zero
[name | some name in names]
[name | names[name]]
[[key, value] | some key, value in input.request.table]
[[a, b] | some a in names; some b in names; a < b]
[path | walk(input.request, [path, _])]
concat(",", names - {"pear"})
{name: count(name) | some name in names}
{1, 1.0, 2}
[{1.0: "a"}[1], 1.0 in {1}]
[1, 2][json.unmarshal("1.0")]
[1, 2][4 / 4]
[1, 2][-1 + input.request.zero]
[grouped, nested, chain(1), chain(2), chain(3), fallback(1), fallback(2), unset]
[all_short(names), all_short([]), all_short({"k": "long enough"})]
all_short(input.request.zero)
all_short(input.request.missing)
[x | not input.request.missing; x := 1]
[x | not lower(input.request.zero); x := 1]
[x | not lower(input.request.missing) == "a"; x := 1]
[x | not input.request.off; x := 1]
[[a, b] | [a, {"k": b}] = [1, {"k": 2}]]
[a | [a, _] := input.request.table]
[x | x := echo with input.tool as "other"]
[x | x := upper("é") with input as {}]
[x | x := sizes with data.cases.names as {"ß"}]
[x | x := echo with input.tool.deeper as 1]
data.cases.nested[input.request.rule]
[key | some key, _ in data.cases.nested]
$"{names} {input.request.missing} {1.50} {null} {["\u0001"]}"
[x | print("ignored", input.request.missing); x := 1]
titled
data.tenants[input.request.rule].verdict
[verdict | verdict := data.tenants[_].verdict]
input.request.table[input.request.zero]`.split("\n");

const SOURCE = `package cases
names := {"pear", "fig", "apple", "quince", "é", "Zed", "date", "kiwi", "lime", "plum"}
sizes := {upper(name) | some name in names}
echo := input.tool
grouped[count(name)] contains name if some name in names
nested.a[name].size := count(name) if some name in names
nested.b := 1
chain(x) := "one" if x == 1 else := "two" if x == 2 else := "many"
default fallback(_) := "default"
fallback(1) := "one"
default unset := false
unset if input.request.missing
default all_short(_) := false
all_short(items) if every item in items { count(item) < 7 }
# METADATA
# title: A title
titled := [rego.metadata.rule().title, count(rego.metadata.chain())]
${EXPRESSIONS.map((expression, index) => `answer${index} := [sprintf("%v", [value]) | value := ${expression}]`).join("\n")}`;

test("the language answers as in OPA", async () => {
  const table = Object.fromEntries([..."qwertyuiopé"].map((key, index) => [key, index]));
  const input = { tool: "Bash", request: { zero: 0, off: false, rule: "b", table } };
  const tenant = (name) => `package tenants.${name}\nverdict := ["${name}", to_number("+1") / 3]`;
  const files = { "cases_test.rego": SOURCE, "a_test.rego": tenant("a"), "b_test.rego": tenant("b") };
  const query = `[${EXPRESSIONS.map((_, index) => `data.cases.answer${index}`)}]`;
  const [expected, { wasm }] = await Promise.all([
    opaEval(files, query, input),
    buildModule(files, `answer := ${query}`, {}),
  ]);
  const labelled = (answers) =>
    Object.fromEntries(EXPRESSIONS.map((expression, index) => [expression, answers[index]]));
  expect(labelled((await loadModule(wasm)).run(input))).toEqual(labelled(expected));
});
