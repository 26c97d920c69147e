import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, gvagent } from "../support/cli.js";
import { tempFolder, writeFiles } from "../support/folders.js";

const MANUAL = readFileSync(new URL("../../docs/authoring.md", import.meta.url), "utf8");
const [start, rule, cases, failure, fix, enforce, scenario] = Array.from(
  MANUAL.matchAll(/^```\w+\n(.*?)^```/gms),
  ([, code]) => code,
);

test("the manual leads from nothing to an enforced rule", () => {
  const [cwd, bin] = [tempFolder(), tempFolder()];
  symlinkSync(CLI, join(bin, "gvagent"));
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: tempFolder() };
  const shell = (script) => spawnSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });

  expect(shell(start)).toMatchObject({ status: 0, stdout: expect.stringContaining("nothing to commit") });
  writeFiles(cwd, { "policy/rules.rego": rule, "policy/hooks.test.yaml": cases });
  expect(shell("gvagent policy test policy")).toMatchObject({ status: 1, stdout: expect.stringContaining(failure) });
  writeFiles(cwd, { "policy/rules.rego": rule.replace(/.*command\.args\n/, fix) });
  expect(shell(enforce)).toMatchObject({
    status: 126,
    stdout: expect.stringMatching(/ 0 failed\n.*git\.skip-hooks.*git commit --dry-run -nm wip/s),
    stderr: expect.stringContaining("Commit hooks must run."),
  });
});

test("the manual's scenario passes under the example that it is about", () => {
  const example = (name) =>
    readFileSync(new URL(`../../policies/examples/no-egress-after-sensitive-read/${name}`, import.meta.url));
  const files = { "guardrails.yaml": example("guardrails.yaml"), "rules.rego": example("rules.rego") };
  const cwd = tempFolder({ ...files, "a.test.yaml": scenario });
  expect(gvagent(["policy", "test"], { cwd }).stdout).toBe("1 passed, 0 failed\n");
});
