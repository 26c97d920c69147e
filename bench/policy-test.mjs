// `gvagent policy test` on 1,000 scenarios, as a whole process, beside one `opa build` of the same Rego.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { toolsPath } from "../scripts/setup/programs.mjs";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const SCENARIOS = 1000;
const RUNS = 7;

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

export default async function policyTest() {
  const folder = mkdtempSync(join(tmpdir(), "gv-bench-"));
  const timed = (program, args) => {
    const began = performance.now();
    execFileSync(program, args, { cwd: folder, env: { PATH: toolsPath(), HOME: folder } });
    return performance.now() - began;
  };
  try {
    for (const name of ["guardrails.yaml", "rules.rego"])
      cpSync(inProject(`policies/examples/no-force-push/${name}`), join(folder, "policy", name));
    const cases = Array.from({ length: SCENARIOS }, (_, n) => ({ name: `case ${n}`, ...KINDS[n % KINDS.length](n) }));
    writeFileSync(join(folder, "policy/many.test.yaml"), stringify({ cases }));
    const sources = ["policy/rules.rego", inProject("policies/lib/lib.rego")];
    const runs = Array.from({ length: RUNS }, () => [
      timed(process.execPath, [inProject("dist/cli/main.js"), "policy", "test", "policy"]),
      timed("opa", ["build", "-t", "wasm", "-e", "gvagent/rules/deny", "-o", "bundle.tar.gz", ...sources]),
    ]);
    const [ours, theirs] = [0, 1].map((side) => runs.map((run) => run[side]).sort((a, b) => a - b)[RUNS >> 1]);
    const [work, target] = ["`policy test`, 1,000 scenarios", "at most twice its time, plus 1 s"];
    return [{ work, peer: "one `opa build`", ours, theirs, unit: "ms", target, met: ours <= 2 * theirs + 1000 }];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
