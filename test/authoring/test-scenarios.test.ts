import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isGuardrailRule } from "../../src/authoring/test/expectation.js";
import { testPolicy } from "../../src/authoring/test/test-policy.js";
import { createGateway } from "../../src/index.js";
import { tempFolder } from "../support/folders.js";
import { bash, denyIf, failures, policyFolder, read, rego, run } from "./test-support.js";

const POLICIES = fileURLToPath(new URL("../../policies/", import.meta.url));
const examples = readdirSync(join(POLICIES, "examples")).map((name) => `examples/${name}`);

test.each(["default", ...examples])("%s passes, with every rule fired and no spelling left open", async (name) => {
  const report = await testPolicy(join(POLICIES, name));
  const warnings = report.warnings.filter(({ kind }) => kind !== "no-mount");
  expect([report.ok, failures(report), warnings]).toEqual([true, [], []]);
});

describe("a scenario", () => {
  test("asserts the effect and the rule", async () => {
    const report = await run([
      bash("ls", "deny"),
      bash("git push", "allow"),
      bash("cat .env", "deny", { rule: "commands.deny" }),
      bash("cat  .env", "deny", { rule: "filesystem.denny" }),
      bash("cat ./.env", "deny", { rule: "filesystem.deny" }),
    ]);
    expect(report).toMatchObject({ ok: false, counts: { pass: 1, fail: 4 } });
    expect(failures(report).map(([, , message]) => message)).toEqual([
      "expected deny, got allow",
      "expected allow, got ask by commands.require_confirmation",
      "expected deny by commands.deny, got deny by filesystem.deny",
      `the policy has no rule named "filesystem.denny"; a guardrail goes by its list's name`,
    ]);
  });

  test("never takes an error for the denial that it expects", async () => {
    const conflict = 'x := 1 if input.tool == "Glob"\n\nx := 2 if input.tool == "Glob"';
    const long = `label contains "${"x".repeat(300)}" if input.tool == "Grep"`;
    const glob = { tool: "Glob", input: { pattern: "*" } };
    const broken = [
      { name: "policy.error", ...glob },
      { name: "gateway.error", tool: "Grep", input: { pattern: "a" } },
      { name: "call.invalid", tool: "Bash", input: { cmd: "ls" } },
      { name: "call.invalid", tool: "bash", input: { command: "ls" } },
      { name: "call.invalid", tool: "Connect", input: { host: "a b", port: 443 } },
      { name: "analysis.syntax", tool: "Bash", input: { command: "echo 'a" } },
    ].map((each) => ({ ...each, expect: "deny" }));
    const cases = [
      ...broken,
      bash("cat .env", "deny", { before: [glob] }),
      ...broken.map((each) => ({ ...each, rule: each.name })),
    ];
    const { tests } = await run(cases, { files: { "rules.rego": rego(conflict, long, denyIf("x", "x == 3")) } });
    expect(tests.map(({ outcome, reasons }) => [outcome, reasons[0].rule])).toEqual([
      ...broken.map(({ name }) => ["error", name]),
      ["error", "policy.error"],
      ...broken.map(({ name }) => ["pass", name]),
    ]);
  });

  test("can name every rule of the built-in Rego", () => {
    const folder = join(POLICIES, "guardrails");
    const text = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    const names = Array.from(text.join().matchAll(/"rule": "([^"]+)"/g), ([, name]) => name);
    expect(names.length).toBeGreaterThan(8);
    expect(names.filter((name) => !isGuardrailRule(name))).toEqual([]);
  });

  test("takes its set-up from the file's defaults, and then its own", async () => {
    const seen = "[input.time, input.principal, input.sandboxed, input.session, [f.path | some f in input.files]]";
    const rules = rego(
      `ask contains {"rule": "seen", "message": json.marshal(${seen})}`,
      'label contains input.tool if input.tool != "Bash"',
    );
    const defaults = {
      files: { "a.md": null },
      time: "2030-01-01 01:00+0200",
      principal: { tenant: "acme", roles: ["sre"] },
      before: [{ tool: "Read", input: { file_path: "a.md" } }],
    };
    const own = {
      files: { "b.md": "", "empty/": null },
      symlinks: { "c.md": "/home/agent/project/empty/d" },
      time: "2031-01-01T00:00:00Z",
      principal: { user: "on-call" },
      before: [{ tool: "Read", input: { file_path: ".env" } }],
      sandboxed: false,
    };
    const { tests } = await run([bash("cat *.md", "ask"), bash("cat *.md", "ask", own)], {
      defaults,
      files: { "rules.rego": rules },
    });
    const session = { id: "test", home: "/home/agent", workspace: "/home/agent/project" };
    const paths = (...names) => names.map((name) => `/home/agent/project/${name}`);
    const principal = (user) => ({ user, tenant: "acme", roles: ["sre"] });
    expect(tests.map(({ reasons }) => JSON.parse(reasons[0].message))).toEqual([
      ["2029-12-31T23:00:00.000Z", principal("developer"), true, { ...session, labels: ["Read"] }, paths("a.md")],
      [
        "2031-01-01T00:00:00.000Z",
        principal("on-call"),
        false,
        { ...session, labels: [] },
        paths("a.md", "b.md", "empty/d"),
      ],
    ]);
  });

  test("states a connection as the proxy would", async () => {
    const network = { allow: ["api.example:443", "10.1.0.0/16:443"], deny: ["api.example DELETE /repos/**"] };
    const connect = (input, expect, rule) => ({
      name: rule,
      tool: "Connect",
      input: { port: 443, ...input },
      expect,
      rule,
    });
    const cases = [
      connect({ host: "API.example." }, "allow", "network.allow"),
      connect({ host: "api.example", method: "delete", path: "/repos/a" }, "deny", "network.deny"),
      connect({ host: "api.example", address: "::ffff:10.2.0.1" }, "deny", "network.private"),
      connect({ host: "10.1.0.1" }, "allow", "network.allow"),
    ];
    expect(failures(await run(cases, { guardrails: { network } }))).toEqual([]);
  });

  test("does not owe its answer to the temporary folder", async () => {
    const filesystem = { allow: ["src/**", "/tmp/**"], deny: ["**/gvagent-test-*/**"] };
    const cases = [
      read("src/a", "allow"),
      bash("cp -r src /tmp/b", "allow"),
      read("b", "deny"),
      bash("rm -rf ~", "deny"),
    ];
    const policy = { guardrails: { filesystem, commands: { allow: ["*"] } }, defaults: { files: { "src/a": "" } } };
    expect(failures(await run(cases, policy))).toEqual([]);
  });

  test("is decided under the layers above the policy", async () => {
    const base = join(tempFolder({ "org.yaml": 'extends: default\ncommands: { deny: ["sudo:*"] }' }), "org.yaml");
    const cases = [bash("ls", "allow"), bash("sudo ls", "deny"), bash("make", "deny", { rule: "commands.deny" })];
    const guardrails = { commands: { deny: ["make:*"] } };
    expect(await run(cases, { guardrails, options: { base: [base] } })).toMatchObject({ ok: true, warnings: [] });
    expect(failures(await run(cases, { guardrails })).map(([name]) => name)).toEqual(["ls"]);
  });

  test("gets the answer that a gateway gives in a real workspace", async () => {
    const guardrails = { extends: "default", filesystem: { deny: ["vault/**"], readonly: ["docs/**"] } };
    const files = { ".env": "", "data/a": "", "docs/a": "", "src/a": "", "src/b.key": "", ".git/config": "" };
    const symlinks = { vault: "data", notes: ".env", "src/up": "..", system: "/usr/bin" };
    const path = fc.constantFrom(
      ...Object.keys({ ...files, ...symlinks }),
      ".",
      "*",
      "src",
      "src/*",
      "src/up/.env",
      "new",
    );
    const verb = fc.constantFrom("cat", "rm -r", "cp -r", "mv", "grep -r x", "tar cf", "touch", "cd src; ls", "ln -s");
    const commands = fc.sample(fc.tuple(verb, path, path), 200).map((words) => words.join(" "));
    const policy = policyFolder(
      commands.map((command) => bash(command, "ask")),
      { guardrails, defaults: { files, symlinks } },
    );
    const workspace = tempFolder(files);
    for (const [name, target] of Object.entries(symlinks)) symlinkSync(target, join(workspace, name));
    const gateway = await createGateway({ policy, dataDir: tempFolder() });
    const session = await gateway.openSession({ workspace });
    const real = await Promise.all(commands.map((command) => session.check({ tool: "Bash", input: { command } })));
    await gateway.close();
    const brief = ({ effect, reasons }, i) => [commands[i], effect, new Set(reasons.map(({ rule }) => rule))];
    expect((await testPolicy(policy)).tests.map(brief)).toEqual(real.map(brief));
    expect(new Set(real.map(({ effect }) => effect))).toEqual(new Set(["allow", "deny"]));
  });
});

describe("set-up", () => {
  test("is never written outside its workspace, and no command runs", async () => {
    const outside = tempFolder();
    const escapes = [
      { files: { [`${outside}/a`]: "" } },
      { files: { [`../../../../../../..${outside}/a`]: "" } },
      { files: { "~/a": "" } },
      { symlinks: { "../a": "b" } },
      { symlinks: { out: `../../../../../../..${outside}` }, files: { "out/a": "" } },
      { symlinks: { out: `../../../../../../..${outside}/a` }, files: { out: "" } },
      { symlinks: { out: `../../../../../../..${outside}`, "out/a": "b" } },
    ];
    for (const setUp of escapes)
      await expect(run([bash("ls", "allow", setUp)])).rejects.toThrow(/a\.test\.yaml:\d+: .*(stays inside|in its way)/);
    expect((await run([bash(`touch ${outside}/a`, "allow")])).tests).toHaveLength(1);
    expect(readdirSync(outside)).toEqual([]);
  });

  test("is cleared without following its links", async () => {
    const outside = tempFolder({ kept: "" });
    const symlinks = { out: `../../../../../../..${outside}`, dangling: "nowhere" };
    const cases = [bash("ls", "allow", { symlinks, files: { "a.key": "" } }), bash("cat *", "allow")];
    expect(failures(await run(cases))).toEqual([]);
    expect(existsSync(join(outside, "kept"))).toBe(true);
  });
});

describe("a suite", () => {
  const PASSING = "cases: [{ name: ls, tool: Bash, input: { command: ls }, expect: allow }]";

  test("fails with no tests, or only skipped ones", async () => {
    const skipped = { "a_test.rego": "package a_test\n\ntodo_test_a := true\n" };
    for (const report of [await run([]), await run(null, { files: skipped })])
      expect(report).toMatchObject({ ok: false, fault: expect.stringContaining("there are no tests") });
  });

  test("runs Rego unit tests, with their lines", async () => {
    const folder = policyFolder([], {
      files: { "a_test.rego": "package a_test\n\ntest_a := true\n\ntest_b if 1 == 2\n" },
    });
    expect((await testPolicy(folder)).tests).toMatchObject([
      { kind: "unit", name: "test_a", outcome: "pass" },
      { kind: "unit", name: "test_b", outcome: "fail", file: join(folder, "a_test.rego"), line: 5 },
    ]);
  });

  test("lies anywhere in a folder, or beside a guardrails file", async () => {
    const folder = tempFolder({
      "guardrails.yml": "extends: default",
      "a.test.yml": PASSING,
      "more/b.test.yaml": PASSING,
    });
    expect((await testPolicy(folder)).counts.pass).toBe(2);
    expect((await testPolicy(join(folder, "guardrails.yml"))).counts.pass).toBe(1);
    await expect(testPolicy(join(folder, "a.test.yml"))).rejects.toThrow("name the policy");
  });

  test("reads the same with CRLF, a byte order mark, anchors and empty sections", async () => {
    const text = [
      "\ufeffx-ls: &ls { tool: Bash, input: { command: ls } }",
      "defaults:",
      "cases:",
      "  - <<: *ls # a comment",
      "    name: ls",
      "    files:",
      "    expect: allow",
    ];
    const report = await run([], { files: { "b.test.yaml": text.join("\r\n") } });
    expect(report.tests).toMatchObject([{ name: "ls", line: 4, outcome: "pass" }]);
  });

  test("does not take a policy with CR line ends for one long comment", async () => {
    const files = { "guardrails.yaml": "# Ours\rextends: default\r" };
    expect(failures(await run([bash("ls", "allow")], { files }))).toEqual([]);
  });

  test.each([
    ["    expected: allow", "5: cases[0].expected: unknown key"],
    ["    expect: denied", "5: cases[0].expect: expected allow, ask or deny"],
    ["    expect: deny\n    expect: allow", "6: Map keys must be unique"],
    ["    expect: deny\n    rule:", "6: cases[0].rule: expected a rule's name"],
    ["    expect: deny\n    time: 2027-01-05 12:00", "6: cases[0].time: expected a time with its zone"],
    ["    expect: deny\n    time: 2027-02-30T12:00Z", "6: cases[0].time: there is no such time"],
  ])("refuses %j with its line", async (lines, message) => {
    const text = `cases:\n  - name: a\n    tool: Bash\n    input: { command: ls }\n${lines}\n`;
    await expect(run([], { files: { "b.test.yaml": text } })).rejects.toThrow(`b.test.yaml:${message}`);
  });
});
