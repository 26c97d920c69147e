import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProgramTable } from "../../../src/analysis/programs/program-table.js";
import { yamlText } from "../../../src/authoring/history/draft.js";
import { candidatesFor, pathPattern } from "../../../src/authoring/learn/candidates.js";
import { parseGlob } from "../../../src/policy/patterns/glob.js";
import { gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";
import { effects, json, policy, read, record, SECRET, serve, write } from "./support.js";

const plain = (more = {}, rego = "") => policy({ extends: "default", ...more }, rego);

/** Learns into a new folder, whose tests must pass. */
function learn(audit, ...flags) {
  const dir = join(tempFolder(), "proposal");
  const proposal = json(["policy", "learn", "--audit", audit, "--output", dir, ...flags]);
  const tests = json(["policy", "test", dir]);
  expect(tests).toMatchObject({ status: 0, ok: true });
  return { ...proposal, dir, tests: tests.counts.pass, ...parse(readFileSync(join(dir, "guardrails.yaml"), "utf8")) };
}

test("the proposal allows what ran and little else, and keeps the restrictions", async () => {
  const [port, recorded] = [await serve(), plain({ network: { allow: ["127.0.0.1:*"] } })];
  const url = `http://docs.example:${port}/`;
  const work = [
    "git status",
    "git -C . log -1 | head -1",
    "cd src && cat a.ts",
    "cat src/a.ts",
    "node --version",
    "./run.sh",
  ];
  const calls = [...work, "git stash drop", write("src/b.ts"), { tool: "WebFetch", input: { url } }];
  const audit = await record(recorded, [calls.slice(0, 3), calls.slice(3)], {
    files: { "src/a.ts": "" },
    onAsk: () => true,
  });
  const { dir, commands, network, leftOut, tests } = learn(audit);
  expect(commands.allow).toEqual([
    "./run.sh:*",
    "cat:*",
    "git:log *",
    "git:stash drop *",
    "git:status *",
    "head:*",
    "node:--version",
  ]);
  expect(commands.require_confirmation.every((pattern) => pattern.startsWith("git:"))).toBe(true);
  expect(network.allow).toEqual([`127.0.0.1:${port}`, `docs.example:${port}`]);
  expect([leftOut.count, tests]).toEqual([0, 9]);
  expect(json(["policy", "diff", recorded, dir, "--audit", audit]).tightened).toBe(0);
  const others = [
    "git stash drop",
    "git commit",
    "node a.js",
    "cat .env",
    write(".git/hooks/pre-commit"),
    "git log > /tmp/a",
  ];
  expect(effects(dir, others)).toEqual(["ask", "deny", "deny", "deny", "deny", "allow"]);
});

test("no pattern covers what a rule or an approver stopped", async () => {
  const rego = `deny contains {"rule": "no-tags", "message": "no"} if input.commands[_].args == ["tag", "v2"]
deny contains {"rule": "private", "message": "no"} if endswith(input.files[_].path, "/plans.md")`;
  const recorded = plain({ commands: { deny: ["rm:-r precious *"], require_confirmation: ["make:deploy"] } }, rego);
  const ran = ["rm -r build", "make test", "git tag v1", "ls"];
  const stopped = ["rm -r precious", "make deploy", "ls && git tag v2", read("plans.md")];
  const { dir, commands, notes } = learn(
    await record(recorded, [[...ran, ...stopped, read("other.md")]], { onAsk: () => false }),
  );
  expect(commands.allow).toEqual(["git:tag v1 *", "ls:*", "make:test *", "rm:-r build"]);
  expect(effects(dir, [...ran, ...stopped])).toEqual([...ran.map(() => "allow"), ...stopped.map(() => "deny")]);
  expect(notes).toEqual([expect.stringContaining("Rego")]);
});

test("a call that both ran and was stopped is left out, and said to be", async () => {
  const answers = [true, false];
  const recorded = plain(
    { commands: { require_confirmation: ["wc:*"] } },
    `deny contains {"rule": "r", "message": "no"} if input.request.command == "pwd"`,
  );
  const audit = await record(recorded, [["wc -l", "wc -l", "ls", "pwd"]], { onAsk: () => answers.shift() });
  expect(learn(audit)).toMatchObject({
    commands: { allow: ["ls:*"] },
    leftOut: { examples: [{ call: "Bash wc -l" }] },
    unstoppable: { examples: [{ call: "Bash pwd" }] },
  });
});

test("what no rule listed is proposed only on request, and a denial never", async () => {
  const recorded = policy({
    filesystem: { allow: ["./**", "/srv/unused/**"], deny: ["**/.env"] },
    commands: { allow: ["git:tag v1"], deny: ["nc:*"] },
  });
  const unlisted = [
    "git tag v2",
    "wc -l",
    read("/srv/[a]*.txt"),
    read("/srv/b"),
    write("/srv/b"),
    { tool: "mcp__docs__find", input: {} },
  ];
  const audit = await record(recorded, [["git tag v1", ...unlisted, "nc -h", "cat .env"]]);
  const careful = learn(audit);
  expect(effects(careful.dir, ["git tag v1", ...unlisted])).toEqual(["allow", ...unlisted.map(() => "deny")]);
  expect(careful.notes).toEqual([expect.stringContaining("--unlisted"), expect.stringContaining("/srv/unused/**")]);
  const { dir } = learn(audit, "--unlisted");
  expect(effects(dir, unlisted)).toEqual(unlisted.map(() => "allow"));
  expect(effects(dir, ["nc -h", "cat a", read("/srv/ab.txt"), write("/srv/[a]*.txt")])).toEqual(Array(4).fill("deny"));
});

test("recorded text injects no wildcard and no YAML", async () => {
  const odd = [
    "'*'",
    "'{sh,nc}' -h",
    "git '*'",
    "'a\ncommands: {allow: [\"*\"]}'",
    `git ${SECRET}`,
    "ls '\u202e\x9b\"\n- x'",
  ];
  const tools = [
    { tool: "*", input: {} },
    { tool: "mcp__a__*", input: {} },
  ];
  const audit = await record(policy({ filesystem: { allow: ["./**"] } }), [[...odd, ...tools]]);
  const proposal = learn(audit, "--unlisted");
  expect([proposal.commands, proposal.tools, proposal.leftOut.count]).toEqual([{ allow: ["ls:*"] }, undefined, 7]);
  expect(proposal.files["learned.test.yaml"]).toMatch(/^[\n -~]*$/);
  expect(proposal.tests).toBe(2);
});

test("any text is literal in a pattern, and comes back from YAML as it went in", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab*?[]{},\\'\" \n#:|!~$-") });
  const session = { workspace: "/w", home: "/h" };
  const table = createProgramTable();
  fc.assert(
    fc.property(text, text, (a, b) => {
      expect(parse(yamlText({ list: [a], [b]: 1 }))).toEqual({ list: [a], [b]: 1 });
      const path = pathPattern(`/srv/x${a}`, session);
      if (path) expect(parseGlob(path, "[^/]").literals).toEqual([`/srv/x${a}`]);
      const commands = [{ program: "git", subcommand: a, operands: [b], args: [a, b] }];
      for (const { patterns } of candidatesFor(
        { fact: "commands" },
        { commands, files: [], network: [], session },
        table,
      ))
        expect(patterns[0].replace(/ \*$/, "")).not.toMatch(/[*?[{\\\n]/);
    }),
  );
});

test("it prints guardrails, or writes to a new folder only", async () => {
  const [audit, taken] = [await record(plain(), [["ls"]]), tempFolder({ "rules.rego": "" })];
  const { stdout, stderr } = gvagent(["policy", "learn", "--audit", audit]);
  expect([parse(stdout).commands, stderr]).toEqual([{ allow: ["ls:*"] }, expect.stringContaining("covers 1 of 1")]);
  expect(gvagent(["policy", "learn", "--audit", audit, "-o", taken]).status).toBe(2);
  expect(readdirSync(taken)).toEqual(["rules.rego"]);
});

test("a rule that matched a secret is kept, and needs no Rego", async () => {
  const audit = await record(plain({ commands: { deny: ["echo:ghp_*"] } }), [["ls", `echo ${SECRET}`]]);
  expect(learn(audit)).toMatchObject({ commands: { deny: ["echo:ghp_*"] }, unstoppable: { count: 0 } });
});
