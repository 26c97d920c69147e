import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allowedBuiltins } from "../../../src/policy/rego/capabilities.js";
import { compileRules } from "../../../src/policy/rego/compile.js";
import { loadRules } from "../../../src/policy/rego/evaluate.js";
import { findOpa } from "../../../src/policy/rego/opa.js";
import { tempFolder } from "../../support/folders.js";
import { rules } from "./support.js";

const DENY = 'deny contains {"rule": "r", "message": "m"} if';
const FOLDER = {
  "rules.rego": `# METADATA\n# title: Rules\npackage gvagent.rules\n\nimport data.acme.tools\n\n${DENY} tools.is_bash\n`,
  "more/ask.rego": 'package gvagent.rules\nask contains {"rule": "b", "message": `two\nlines`} if shared',
  "more/shared.rego": "  package   gvagent.rules # helpers\nshared if time.now_ns() > 0",
  "a b/tools.rego": 'package acme.tools\nis_bash if input.tool == "Bash"\nunused := 1\n',
};

const problemsOf = (files) =>
  compileRules(files).then(
    () => "compiled",
    (error) => (error.name === "RegoError" ? error.message : Promise.reject(error)),
  );

test("compiles a folder's Rego, and nothing else in it", async () => {
  const extra = { "rules_test.rego": "not rego", "guardrails.yaml": "name: x", "data.json": "{" };
  const { wasm, ruleNames } = await compileRules({ ...FOLDER, ...extra });
  expect(ruleNames).toEqual(["b", "r"]);
  expect((await loadRules(wasm)).evaluate({ tool: "Bash", time: "2027-01-01T00:00:00Z" })).toEqual({
    deny: [{ rule: "r", message: "m" }],
    ask: [{ rule: "b", message: "two\nlines" }],
    allow: [],
    label: [],
  });
});

test("the bytes do not depend on the run, the files' order, line ends or a byte order mark", async () => {
  const saved = Object.entries(FOLDER).map(([file, text]) => [`./${file}`, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const [plain, other] = await Promise.all([compileRules(FOLDER), compileRules(Object.fromEntries(saved.reverse()))]);
  expect(Buffer.compare(plain.wasm, other.wasm)).toBe(0);
});

describe("a fault names its file and line", () => {
  test.each([
    [`${DENY} {\ninput.tool ==\n}`, /^rules.rego:4: unexpected/],
    [`${DENY} input.tol == "Bash"`, /^rules.rego:2: undefined ref: input.tol \(the fields there: commands, /],
    [`${DENY} {\nsome c in input.commands\nc.progam == "x"\n}`, /^rules.rego:4: undefined ref: .*progam/],
    [`${DENY} {\nsome c in data.gvagent.lib.commands("x")\nc.progam\n}`, /^rules.rego:4: undefined ref: .*progam/],
    [`${DENY} input.sandboxed == "yes"`, /^rules.rego:2: match error/],
    [`${DENY} {\nunused := 1\n}`, /^rules.rego:3: assigned var unused unused/],
    [`${DENY} not data.acme.missing`, /^rules.rego:2: data.acme.missing is not defined/],
    [`import data.gvagent.lib\n${DENY} not lib.has_rol("a")`, /^rules.rego:3: data.gvagent.lib.has_rol is not defined/],
    [`${DENY} http.send({})`, /^rules.rego:2: http.send is refused: it is not deterministic/],
    [`${DENY} rand.intn("a", 2) == 1`, /^rules.rego:2: rand.intn is refused/],
    [`${DENY} yaml.is_valid("a")`, /^rules.rego:2: yaml.is_valid is neither one of your functions nor a supported/],
    [`${DENY} time.clock([0, "Local"])`, /^rules.rego:2: the time zone "Local" differs/],
    [`${DENY} time.clock([0, "Europe/Berln"])`, /^rules.rego:2: there is no time zone "Europe\/Berln"/],
    [`import data.gvagent.lib\n${DENY} lib.in_office_hours("Berlin")`, /^rules.rego:3: there is no time zone "Berlin"/],
    [`${DENY} time.format([0, "Asia/Tokyo", "RFC822"])`, /^rules.rego:2: time.format writes a zone's abbreviation/],
    [`${DENY} sprintf("%U", [1])`, /^rules.rego:2: sprintf does not support %U/],
    [`${DENY} regex.match("(?=a)", input.tool)`, /^rules.rego:2: regex.match would never match: /],
    [`f(x) := x\n${DENY} lower("a") with lower as f`, /^rules.rego:3: `with` can replace a function by a value/],
    [`f(x) := x\n${DENY} f("a") with f as lower`, /^rules.rego:3: `with` can replace a function by a value/],
    ['allow if input.tool == "Read"', /^rules.rego:2: allow must be a set: write `allow contains/],
    ['deny[m] if m := "x"', /^rules.rego:2: deny must be a set/],
    ['deny contains "no"', /^rules.rego:2: each member of deny must be an object/],
    ['deny contains {"rule": "r", "msg": "m"}', /^rules.rego:2: a reason has the keys .* not "msg"/],
    ['deny contains {"rule": "r"}', /^rules.rego:2: this reason has no "message"/],
    ["label contains 1", /^rules.rego:2: a label must be a string/],
    [`${DENY} true\nDeny contains 1`, /^rules.rego:3: nothing uses Deny/],
    [`${DENY} true\ntest_it if true`, /^rules.rego:3: test_it never runs/],
    ["denny := 1", /^rules.rego:1: this file has no effect: it defines none of deny, ask, allow and label/],
  ])("%j", async (body, message) => expect(await problemsOf(rules(body))).toMatch(message));

  test.each([
    [
      { "b.rego": `\npackage gvagent.rule\n${DENY} true` },
      "b.rego:2: this file has no effect: its package is gvagent.rule,",
    ],
    [{ "b.rego": "package gvagent.lib\nhas_role(_) := true" }, "b.rego:1: this package is gvagent's own"],
    [{ "b.rego": "" }, "b.rego:1: empty module"],
    [{ "b.rego": `${DENY} true` }, "b.rego:1: package expected"],
    [{ "b.rego": Buffer.from("\uFEFFpackage b", "utf16le").toString() }, "b.rego:1: this is not UTF-8 text"],
    [{ "../b.rego": "package b" }, "../b.rego:1: the path must lie inside the policy folder"],
    [{ "b.rego": "#".repeat(2 ** 22 + 1) }, "at most 4 MiB of Rego"],
  ])("another file, %#", async (files, message) =>
    expect(await problemsOf({ ...rules(`${DENY} true`), ...files })).toContain(message),
  );
});

test("a fault is named from the folder that is given", async () => {
  await expect(compileRules(rules("label contains 1"), { folder: "my/policy" })).rejects.toMatchObject({
    problems: [{ file: "my/policy/rules.rego", line: 2, message: "a label must be a string" }],
  });
});

test("an author's own names are not taken for built-ins or imports", async () => {
  const { wasm } = await compileRules(
    rules(`import data.gvagent.lib
      split(_) := "own"
      label contains split(1)
      label contains time.now_ns if time := {"now_ns": "local"}
      label contains lib.other if lib := {"other": "shadowed"}
      label contains "role" if lib.has_role("a")`),
  );
  expect((await loadRules(wasm)).evaluate({}).label).toEqual(["local", "own", "shadowed"]);
});

describe("opa", () => {
  test("says how to get it", async () => {
    const env = { GVAGENT_OPA: join(tempFolder(), "opa") };
    await expect(compileRules(FOLDER, { env })).rejects.toThrow(/is not a program\. Install OPA 1\.17 or later/);
  });

  test("is found through GVAGENT_OPA before PATH, and gets no environment", async () => {
    const script = (name) => `#!/bin/sh\necho ${name} "$SECRET"`;
    const folder = tempFolder({ named: script("named"), opa: script("path") });
    for (const name of ["named", "opa"]) chmodSync(join(folder, name), 0o755);
    process.env.SECRET = "leaked";
    const output = async (env) => (await findOpa({ ...process.env, ...env })(folder, [])).stdout;
    expect(await output({ GVAGENT_OPA: join(folder, "named"), PATH: folder })).toBe("named \n");
    expect(await output({ PATH: folder })).toBe("path \n");
  });

  test("declares the allowed built-ins as the shipped list does", async () => {
    const { stdout } = await findOpa(process.env)(tempFolder(), ["capabilities", "--current"]);
    const allowed = allowedBuiltins().builtins;
    const declared = new Map(JSON.parse(stdout).builtins.map((builtin) => [builtin.name, builtin]));
    expect(allowed.map(({ name }) => declared.get(name))).toMatchObject(allowed);
  });
});

test("the manual names every allowed built-in", () => {
  const manual = readFileSync(new URL("../../../docs/rego.md", import.meta.url), "utf8");
  const named = allowedBuiltins().builtins.filter(({ name, infix }) => !infix && !name.startsWith("internal."));
  expect(named.map(({ name }) => name).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
