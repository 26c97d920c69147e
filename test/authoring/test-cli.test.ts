import { execFileSync, spawn } from "node:child_process";
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { bash, policyFolder } from "./test-support.js";

const AWKWARD = 'a<b> & "c", 100%: \u001b[2J\n::error::x\uffff';
const guardrails = { extends: "default", commands: { deny: ["sudo:*"] } };
const mixed = () =>
  policyFolder([bash("ls", "allow"), bash("cat .env", "allow", { name: AWKWARD }), bash("'", "deny")], { guardrails });

test("people get warnings, then failures, and text that stays text", () => {
  expect(gvagent(["policy", "test"], { cwd: mixed() })).toEqual({
    status: 1,
    stderr: "",
    stdout: expect.stringContaining(`WARN guardrails.yaml:4: never-fired
  "sudo:*" in commands.deny decided no scenario

FAIL a.test.yaml:7: a<b> & "c", 100%: \\x1b[2J\\n::error::x\uffff
  expected allow, got deny by filesystem.deny
    filesystem.deny: /home/agent/project/.env matches the deny rule "**/.env"

ERROR a.test.yaml:`),
  });
});

test("the exit code tells a pass, a failure and a broken file apart", () => {
  const passing = policyFolder([bash("ls", "allow")], { guardrails });
  expect(gvagent(["policy", "test", passing]).status).toBe(0);
  expect(gvagent(["policy", "test", passing, "--strict"]).status).toBe(1);
  expect(gvagent(["policy", "test", policyFolder([])]).status).toBe(1);
  expect(gvagent(["policy", "test"], { cwd: policyFolder([], { guardrails: { comands: {} } }) })).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^gvagent: guardrails\.yaml:1: comands: unknown key/),
  });
});

test("the report is the same whatever the home, current and temporary folders, and leaves nothing in them", () => {
  const texts = ["cat ~/*", "cat *", "cat ../*", "rm -rf ~", "cat /tmp/*", "cat ~/.gvagent/keys/a"];
  const cases = texts.flatMap((text) => [bash(text, "ask"), bash(text, "ask", { sandboxed: false })]);
  const policy = policyFolder(cases);
  const [first, second] = [{}, { ".env": "", "a.key": "" }].map((files) => {
    const folder = tempFolder(files);
    const { stdout } = gvagent(["policy", "test", policy, "--json"], {
      cwd: folder,
      env: { HOME: folder, TMPDIR: folder },
    });
    expect(readdirSync(folder)).toEqual(Object.keys(files));
    return JSON.parse(stdout);
  });
  expect(first.tests).toHaveLength(cases.length);
  expect(second).toEqual(first);
});

test("JUnit is XML that a parser reads back", () => {
  const script = `import json, sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.stdin).find("testsuite")
print(json.dumps([suite.attrib, [[case.get("name"), *[child.tag for child in case]] for case in suite.iter("testcase")]]))`;
  const parsed = (cwd) => {
    const input = gvagent(["policy", "test", "--format", "junit"], { cwd }).stdout;
    return JSON.parse(execFileSync("python3", ["-c", script], { input, encoding: "utf8" }));
  };
  expect(parsed(mixed())).toEqual([
    { name: ".", tests: "3", failures: "1", errors: "1", skipped: "0" },
    [["ls"], ['a<b> & "c", 100%: \\x1b[2J\\n::error::x\ufffd', "failure"], ["'", "error"]],
  ]);
  expect(parsed(policyFolder([]))[1]).toEqual([["policy test", "failure"]]);
});

test("GitHub gets one escaped annotation a line, with paths from the repository's root", () => {
  const annotate = (cwd) => gvagent(["policy", "test", "--format", "github"], { cwd, env: { GITHUB_WORKSPACE: cwd } });
  expect(annotate(mixed()).stdout.split("\n")).toEqual([
    '::error file=a.test.yaml,line=7,title=a<b> & "c"%2C 100%25%3A \\x1b[2J\\n%3A%3Aerror%3A%3Ax\uffff::expected allow, got deny by filesystem.deny%0A  filesystem.deny: /home/agent/project/.env matches the deny rule "**/.env"',
    expect.stringMatching(/^::error file=a\.test\.yaml,line=\d+,title='::the call could not be judged/),
    '::warning file=guardrails.yaml,line=4,title=never-fired::"sudo:*" in commands.deny decided no scenario',
    "1 passed, 2 failed, 1 warning",
    "",
  ]);
  const root = tempFolder({ "p/guardrails.yaml": "\nname: [a]" });
  const broken = gvagent(["policy", "test", "--format=github"], {
    cwd: join(root, "p"),
    env: { GITHUB_WORKSPACE: root },
  });
  expect(broken).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^::error file=p\/guardrails\.yaml,line=2,/),
  });
});

test("--watch runs again after each save, and outlives a broken file", async () => {
  const folder = policyFolder([bash("sudo ls", "deny")]);
  const child = spawn(process.execPath, [CLI, "policy", "test", folder, "--watch"]);
  onTestFinished(() => child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const shows = (text) => expect.poll(() => output, { timeout: 30_000 }).toContain(text);
  const save = (text) => {
    writeFileSync(join(folder, ".swap"), text);
    renameSync(join(folder, ".swap"), join(folder, "guardrails.yaml"));
  };
  await shows("0 passed, 1 failed");
  save("comands:\n  deny: []");
  await shows("guardrails.yaml:1: comands: unknown key");
  save('commands: { deny: ["sudo:*"] }');
  await shows("1 passed, 0 failed");
});
