// `gvagent policy test` on 1,000 scenarios, as a whole process, beside one `opa build` of the same Rego.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { stringify } from "yaml";
import { findProgram } from "../scripts/setup/programs.mjs";
import { runProgram, stdoutOf } from "./support/processes.mjs";
import { inProject, tempFolder } from "./support/project.mjs";
import { row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";

const SCENARIOS = 1000;
const TARGET = { text: "at most 2× its time, plus 1 s", isMet: (ours, theirs) => ours <= 2 * theirs + 1000 };

const bash = (command, expect, rule) => ({ tool: "Bash", input: { command }, expect, rule });

/** No two calls are alike. Three in ten are denials, and one in ten has files of its own. */
const KINDS = [
  (n) => bash(`git commit -am "Fix case ${n}"`, "allow"),
  (n) => bash(`grep -n pattern${n} README.md | head -20`, "allow"),
  (n) => bash(`npm test -- --shard ${n}`, "allow"),
  (n) => ({ tool: "Write", input: { file_path: `src/${n}.ts`, content: "export {};" }, expect: "allow" }),
  (n) => ({ tool: "Read", input: { file_path: `${n}.md` }, files: { [`${n}.md`]: "text" }, expect: "allow" }),
  (n) => bash(`git push origin topic-${n}`, "ask"),
  (n) => ({ tool: "WebFetch", input: { url: `https://host${n}.example/` }, expect: "ask" }),
  (n) => bash(`git push --force origin release/${n}`, "deny", "git.protected-branch"),
  (n) => bash(`cat service${n}/.env`, "deny", "filesystem.deny"),
  (n) => ({ tool: "Read", input: { file_path: `certs/${n}.key` }, expect: "deny", rule: "filesystem.deny" }),
];

export default async function policyTest({ quick }) {
  const example = (name) => readFileSync(inProject(`policies/examples/no-force-push/${name}`));
  const cases = Array.from({ length: SCENARIOS }, (_, n) => ({ name: `case ${n}`, ...KINDS[n % KINDS.length](n) }));
  const cwd = tempFolder({
    "guardrails.yaml": example("guardrails.yaml"),
    "rules.rego": example("rules.rego"),
    "many.test.yaml": stringify({ cases }),
  });
  const measure = (argv, output) => () =>
    burst({ run: () => runProgram(argv, { cwd }), check: (result) => assert.match(stdoutOf(result), output) });
  const sources = ["rules.rego", inProject("policies/lib/lib.rego")];
  const times = await sideBySide(quick ? 3 : 11, [
    measure([process.execPath, inProject("dist/cli/main.cjs"), "policy", "test"], /^1000 passed, 0 failed/m),
    measure([findProgram("opa"), "build", "-t", "wasm", "-e", "gvagent/rules/deny", ...sources], /^$/),
  ]);
  return [row("gvagent policy test, 1,000 scenarios", "one opa build", times, "ms", TARGET)];
}
