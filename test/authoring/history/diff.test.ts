import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffPolicies } from "../../../src/authoring/diff/diff.js";
import { createRecent } from "../../../src/authoring/history/recent.js";
import { diffMarkdown } from "../../../src/cli/policy/diff-text.js";
import { loadPolicy } from "../../../src/policy/policy.js";
import { shippedFile } from "../../../src/policy/source.js";
import { gvagent } from "../../support/cli.js";
import { json, policy, record, rewrite, SECRET } from "./support.js";

const plain = (more = {}, rego = "") => policy({ extends: "default", ...more }, rego);
const diff = (dir, old, next, ...flags) => json(["policy", "diff", old, next, "--audit", dir, ...flags]);
const calls = ({ examples }) => examples.map(({ call }) => call);

const TAINT = `label contains "read" if input.commands[_].program == "cat"
deny contains {"rule": "tainted", "message": "no"} if {
	"read" in input.session.labels
	input.commands[_].program == "ls"
}`;

test("flips are grouped by the rule of the stricter side, loosened first", async () => {
  const old = plain({ commands: { deny: ["wc:*"] } });
  const next = plain({ commands: { require_confirmation: ["ls:-l *"] } });
  const dir = await record(old, [["wc /dev/null", "ls", "ls -l", "ls -l", "ls -la", "pwd"]]);
  expect(gvagent(["policy", "diff", old, next, "--audit", dir])).toMatchObject({
    status: 0,
    stdout: `4 of 6 calls changed: 1 loosened, 3 tightened.

loosened, deny → allow: commands.deny wc:* (1 call)
  seq 2  Bash wc /dev/null

tightened, allow → ask: commands.require_confirmation ls:-l * (3 calls)
  seq 5  Bash ls -l
  seq 9  Bash ls -la
`,
  });
  const base = plain();
  const status = (a, b) => ["loosened", "tightened", "any"].map((on) => diff(dir, a, b, "--fail-on", on).status);
  expect([status(old, base), status(base, next), status(old, old)]).toEqual([
    [1, 0, 1],
    [0, 1, 1],
    [0, 0, 0],
  ]);
  const lower = [policy({}), policy({ commands: { deny: ["pwd"] } })];
  expect(diff(dir, ...lower, "--policy", base)).toMatchObject({ loosened: 0, tightened: 1 });
});

test("each side lives with the labels that its own rules give", async () => {
  const [open, tainting] = [plain(), plain({}, TAINT)];
  const sessions = [["ls a", "cat /dev/null", "ls b", "ls a"], ["ls c"]];
  for (const recordedUnder of [open, tainting]) {
    const dir = await record(recordedUnder, sessions);
    expect(diff(dir, open, tainting).groups.map(calls)).toEqual([["Bash ls b", "Bash ls a"]]);
    expect(diff(dir, tainting, open)).toMatchObject({ loosened: 2, tightened: 0 });
  }
});

test("a call that was refused gives no label", async () => {
  const asking = { commands: { require_confirmation: ["cat:*"] } };
  const onAsk = ({ input }) => input.command.includes("yes");
  const dir = await record(
    plain(asking),
    [
      ["cat no", "ls a"],
      ["cat yes", "ls b"],
    ],
    { onAsk },
  );
  expect(diff(dir, plain(asking), plain(asking, TAINT)).groups.map(calls)).toEqual([["Bash ls b"]]);
});

test("labels take bounded memory, and a loss is reported", async () => {
  const dir = await record(plain(), [["cat /dev/null"]]);
  const inSession = (entry, id) => ({
    ...entry,
    details: { ...entry.details, input: { ...entry.details.input, session: { ...entry.details.input.session, id } } },
  });
  rewrite(dir, (entry) => Array.from({ length: 200 }, (_, i) => inSession(entry, `s${i}`)));
  const options = { dir, old: await loadPolicy([]), new: await loadPolicy([plain({}, TAINT)]) };
  expect(diffPolicies(options).notes).toEqual([]);
  expect(diffPolicies({ ...options, labelBytes: 2000 }).notes).toEqual([expect.stringContaining("lost theirs")]);
});

test.each([
  ['input.time == "2027-01-02T20:00:00Z"'],
  ["time.clock(time.now_ns())[0] == 20"],
  ['data.gvagent.lib.in_hours("UTC", {"Saturday"}, "19:00", "21:00")'],
  ['contains(json.marshal(input), "T20:")'],
  ['input.session.id == "late"'],
])("the same call is decided afresh where a rule says %s", async (condition) => {
  const dir = await record(plain(), [["cat .env; pwd"]]);
  rewrite(dir, (entry) =>
    [
      ["2027-01-02T10:00:00Z", "early"],
      ["2027-01-02T20:00:00Z", "late"],
    ].map(([time, id]) => {
      const copy = structuredClone(entry);
      Object.assign(copy.details.input, { time, files: [], session: { ...copy.details.input.session, id } });
      return copy;
    }),
  );
  const next = await loadPolicy([plain({}, `deny contains {"rule": "late", "message": "no"} if ${condition}`)]);
  expect(diffPolicies({ dir, old: await loadPolicy([]), new: next })).toMatchObject({ decisions: 2, tightened: 1 });
});

test("only the library's functions for hours read what differs from call to call", () => {
  const definitions = readFileSync(shippedFile("lib/lib.rego"), "utf8")
    .replace(/#.*/g, "")
    .split(/\n(?=\w)/);
  const unsteady = definitions.filter((text) =>
    /input(?!\.)|input\.time|input\.session(?!\.(?:labels|home|workspace))|now_ns|in_hours/.test(text),
  );
  expect(unsteady.map((text) => /^\w+/.exec(text)[0]).sort()).toEqual(["in_hours", "in_office_hours"]);
});

test("a finding that depended on a secret follows its pattern", async () => {
  const deny = ["echo:ghp_*"];
  const old = plain({ commands: { deny } });
  const dir = await record(old, [[`echo ${SECRET}`]]);
  const kept = diff(dir, old, plain({ commands: { deny: [...deny, "wc:*"] } }));
  expect(kept).toMatchObject({ loosened: 0, tightened: 0, uncertain: { count: 1 } });
  expect(diff(dir, old, plain())).toMatchObject({ loosened: 1, groups: [{ pattern: deny[0] }] });
  expect(diff(dir, old, old).uncertain.count).toBe(0);
});

test("what history cannot show, and a rule that fails, are noted", async () => {
  const dir = await record(plain(), [["pwd"]]);
  const conflict = `f(_) := 1\nf(_) := 2\ndeny contains {"rule": "x", "message": "no"} if f(input.tool) == 1`;
  const { notes, groups } = diff(
    dir,
    plain(),
    plain({ filesystem: { allow: ["/srv/**"] }, limits: { cpus: 8 } }, conflict),
  );
  expect(groups).toMatchObject([{ rule: "policy.error" }]);
  expect(notes).toEqual([/filesystem lists/, /limits/, /NEW fails/].map((text) => expect.stringMatching(text)));
});

test("a gate fails on a history that is empty or unreadable", async () => {
  const [dir, base] = [await record(plain(), [["pwd"]]), plain()];
  const gate = () => gvagent(["policy", "diff", base, base, "--audit", dir, "--fail-on", "loosened"]);
  rewrite(dir, (entry) => void Object.assign(entry.details, { effect: "maybe" }));
  expect(gate()).toMatchObject({ status: 2, stderr: expect.stringContaining('no valid "effect"') });
  rewrite(dir, () => []);
  expect(gate()).toMatchObject({ status: 2, stderr: expect.stringContaining("holds no decision") });
});

test("commands stay text in the terminal and in Markdown", async () => {
  const dir = await record(plain(), [["echo '\x1b[2J``\n# <b>[a](b)</b>'"]]);
  const args = ["policy", "diff", plain(), plain({ commands: { deny: ["echo:*"] } }), "--audit", dir];
  const shown = "Bash echo '\\x1b[2J``\\n# <b>[a](b)</b>'";
  expect(gvagent(args).stdout).toContain(`  ${shown}\n`);
  expect(gvagent([...args, "--format", "markdown"]).stdout).toContain(`- seq 2: \`\`\` ${shown} \`\`\`\n`);
});

test("no text ends its code span, and Markdown fits a comment", () => {
  const markdown = (call, groups = 1) => {
    const group = {
      direction: "loosened",
      from: "deny",
      to: "allow",
      rule: "r",
      count: 1,
      examples: [{ seq: 1, call }],
    };
    const totals = { decisions: 1, loosened: 1, tightened: 0, uncertain: { count: 0 }, notes: [] };
    return diffMarkdown({ ...totals, groups: Array(groups).fill(group) }).join("\n");
  };
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."`\n\r\\ |<*a") }), (call) => {
      const [, fence, inside] = /\n- seq 1: (`+) (.*) \1$/.exec(markdown(call));
      expect(inside).not.toContain(fence);
    }),
  );
  const long = markdown("x".repeat(200), 500);
  expect([long.length < 65_536, /\d+ more groups/.test(long)]).toEqual([true, true]);
});

test("a bounded map gives the last value or none, and keeps what is in use", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 50 }), (keys) => {
      const [recent, model] = [createRecent(1500), new Map()];
      recent.set("busy", -1);
      for (const [i, key] of keys.entries()) {
        recent.set(`${key}`, i);
        model.set(`${key}`, i);
        expect(recent.get("busy")).toBe(-1);
      }
      const kept = [...model].filter(([key, value]) => [value].includes(recent.get(key) ?? value));
      expect(kept.length).toBe(model.size);
    }),
  );
});
