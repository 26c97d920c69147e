import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { testPolicy } from "../../src/authoring/test/test-policy.js";
import { tempFolder } from "../support/folders.js";
import { failures, run } from "./test-support.js";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const EXAMPLE = inProject("policies/examples/no-force-push");

test("a copy with CRLF, a byte order mark and .yml names gives the same decisions", async () => {
  const saved = readdirSync(EXAMPLE).map((name) => [
    name.replace(/\.yaml$/, ".yml"),
    `\ufeff${readFileSync(join(EXAMPLE, name), "utf8").replaceAll("\n", "\r\n")}`,
  ]);
  const [original, copy] = [await testPolicy(EXAMPLE), await testPolicy(tempFolder(Object.fromEntries(saved)))];
  const decisions = ({ tests }) => tests.map(({ file, ...rest }) => rest);
  expect(copy.ok).toBe(true);
  expect(decisions(copy)).toEqual(decisions(original));
});

test("a port in quotes is an error, and never the denial that a case expects", async () => {
  const report = await run([
    { name: "quoted", tool: "Connect", input: { host: "a.example", port: "443" }, expect: "deny" },
  ]);
  expect(failures(report)).toEqual([["quoted", "error", expect.any(String)]]);
  expect(report.tests[0].reasons).toMatchObject([
    {
      rule: "call.invalid",
      message: expect.stringContaining("port: expected a number from 1 to 65535, without quotes"),
    },
  ]);
});

test("with no opa anywhere, Rego is refused with how to get it, and guardrails still build", () => {
  // This copy of the package has no .tools folder.
  const cwd = tempFolder({ "plain/guardrails.yaml": "extends: default" });
  for (const path of ["package.json", "policies", "dist/cli/main.cjs", "dist/cli/program.cjs"])
    cpSync(inProject(path), join(cwd, path), { recursive: true });
  symlinkSync(inProject("node_modules"), join(cwd, "node_modules"));
  const gvagent = (...args) =>
    spawnSync(process.execPath, ["dist/cli/main.cjs", ...args], {
      cwd,
      encoding: "utf8",
      env: { PATH: cwd, HOME: cwd },
    });
  const stderr = expect.stringMatching(/the opa program was not found\. Install OPA 1\.17 or later .*GVAGENT_OPA/);
  expect(gvagent("policy", "build", EXAMPLE, "-o", "a.bundle")).toMatchObject({ status: 2, stdout: "", stderr });
  expect(gvagent("policy", "test", EXAMPLE)).toMatchObject({ status: 2, stdout: "", stderr });
  expect(gvagent("check", "--policy", EXAMPLE, "-c", "ls")).toMatchObject({ status: 2, stdout: "", stderr });
  expect(gvagent("policy", "build", "plain", "-o", "a.bundle")).toMatchObject({ status: 0, stderr: "" });
});
