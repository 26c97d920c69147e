import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { replayLog } from "../../../src/authoring/replay/replay.js";
import { gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";
import { json, policy, record, rewrite, SECRET, swapParts } from "./support.js";

const FIXTURE = fileURLToPath(new URL("../../../fixtures/gateway-audit/v1", import.meta.url));
const DECISIONS = 9;

function copy() {
  const dir = tempFolder();
  cpSync(FIXTURE, dir, { recursive: true });
  return dir;
}

const bundleIn = (dir) => join(dir, "bundles", readdirSync(join(dir, "bundles"))[0]);
const isCommand = (entry, text) => entry.details.input.request.command === text;

/** A module that runs `body` as it starts. `more` is sections that come before that. */
function wasm(body, { imports = [], more = [] } = {}) {
  const section = (id, ...bytes) => [id, bytes.length, ...bytes];
  const code = [0, ...body, 0x0b];
  return Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, 2, 0x60, 0, 0, 0x60, 1, 0x7f, 0),
    ...(imports.length > 0 ? section(2, 1, ...imports) : []),
    ...section(3, 1, 0),
    ...more,
    ...section(8, imports.length > 0 ? 1 : 0),
    ...section(10, 1, code.length, ...code),
  ]);
}

const LOOP = [0x03, 0x40, 0x0c, 0, 0x0b];

describe("the folder that the first release wrote", () => {
  test("verifies and replays, with no opa, key or sandbox, and is not changed", () => {
    const state = () =>
      readdirSync(FIXTURE, { recursive: true }).map((name) => [name, statSync(join(FIXTURE, name)).ctimeMs]);
    const [before, home] = [state(), tempFolder()];
    const env = { PATH: "", HOME: home, GVAGENT_OPA: "/nowhere" };
    expect(gvagent(["audit", "verify", FIXTURE], { env }).status).toBe(0);
    const { status, stdout } = gvagent(["audit", "replay", FIXTURE], { env });
    expect(stdout).toContain(`OK: ${DECISIONS} decisions replayed`);
    expect(stdout).toMatch(/depended on a redacted secret: 1\n/);
    expect(stdout).toMatch(/Not proven: that the log is unaltered/);
    expect([status, state(), readdirSync(home)]).toEqual([0, before, []]);
  });

  test("holds each kind of decision", () => {
    const log = readFileSync(join(FIXTURE, "0000000000000000.jsonl"), "utf8");
    for (const text of [
      '"effect":"allow"',
      '"effect":"ask"',
      "filesystem.deny",
      "git.skip-hooks",
      "network.connection",
      "[REDACTED:",
    ])
      expect(log).toContain(text);
  });
});

test("a new log replays, across layers, labels and the clock", async () => {
  const rules = `label contains "listed" if input.commands[_].program == "ls"
deny contains {"rule": "late", "message": sprintf("%d", [time.now_ns()])} if "listed" in input.session.labels`;
  const layers = [policy({ extends: "default" }), policy({ commands: { deny: ["wc:*"] } }, rules)];
  const dir = await record(layers, [["wc /dev/null", `echo ${SECRET}`, "ls", "pwd", "if"]]);
  expect(json(["audit", "replay", dir])).toMatchObject({ status: 0, ok: true, decisions: 5, same: 5 });
});

test("a changed effect, rule or input is a difference, and its command stays text", () => {
  const dir = copy();
  rewrite(dir, ({ details }) => {
    const { command } = details.input.request;
    if (command === "cat .env") details.effect = "allow";
    if (command === "git commit -nm fix") details.reasons[0].rule = "git.other";
    if (command !== "cat README.md") return;
    details.input.files[0].path += ".pem";
    details.input.request.command = "cat \x1b[2J\nOK: fine";
  });
  const { status, stdout } = gvagent(["audit", "replay", dir]);
  expect(status).toBe(1);
  expect(stdout).toContain(`FAILED: ${DECISIONS - 3} of ${DECISIONS} decisions`);
  expect(stdout).toContain("recorded allow [filesystem.deny], replayed deny [filesystem.deny]: Bash cat .env");
  expect(stdout).toContain("recorded deny [git.other], replayed deny [git.skip-hooks]");
  expect(stdout).toContain("cat \\x1b[2J\\nOK: fine");
});

test.each([
  ["missing", (file) => rmSync(file), /is missing/],
  ["changed", (file) => appendFileSync(file, "x"), /was changed/],
  ["a device", (file) => rmSync(file) ?? symlinkSync("/dev/null", file), /not a file/],
])("a bundle that is %s fails every decision that names it", (_, damage, cause) => {
  const dir = copy();
  damage(bundleIn(dir));
  const undecided = { count: DECISIONS, examples: [{ cause: expect.stringMatching(cause) }] };
  expect(json(["audit", "replay", dir])).toMatchObject({ status: 1, same: 0, undecided });
});

test("a decision that lacks a part, or names two policies, fails", () => {
  const dir = copy();
  rewrite(dir, (entry) => {
    if (isCommand(entry, "cat .env")) entry.details.layers = ["../verifier.key"];
    else if (isCommand(entry, "cat README.md")) entry.details.input.files = 1;
    else if (isCommand(entry, "git commit -nm fix")) entry.details.policy = "0".repeat(64);
  });
  appendFileSync(join(dir, "0000000000000000.jsonl"), "not JSON\n");
  const counts = { same: DECISIONS - 3, unreadable: { count: 3 }, undecided: { count: 1 } };
  expect(json(["audit", "replay", dir])).toMatchObject({ status: 1, ...counts });
});

test("a folder without a log cannot be replayed", () => {
  expect(gvagent(["audit", "replay", tempFolder()])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no audit log"),
  });
});

describe("a stored module that misbehaves", () => {
  function withModule(parts) {
    const dir = copy();
    rewrite(dir, (entry) => void (isCommand(entry, "cat .env") && swapParts(dir, entry, parts)));
    return dir;
  }

  test.each(["guardrails", "rules"])("a %s.wasm that loops is reported, and the rest is replayed", async (part) => {
    const replay = await replayLog({ dir: withModule({ [part]: wasm(LOOP) }), timeLimitMs: 1500 });
    const undecided = { count: 1, examples: [{ cause: expect.stringContaining("ran for more than") }] };
    expect(replay).toMatchObject({ ok: false, same: DECISIONS - 1, undecided });
  });

  test("one that fills a memory of its own is stopped", async () => {
    // 2 GiB, filled a page at a time, again and again.
    const memory = [5, 5, 1, 0, 0x80, 0x80, 2];
    const counter = [6, 6, 1, 0x7f, 1, 0x41, 0, 0x0b];
    const advance = [0x23, 0, 0x41, 0x80, 0x20, 0x6a, 0x41, 0xff, 0xff, 0xff, 0xff, 0x07, 0x71, 0x24, 0];
    const body = [0x03, 0x40, 0x23, 0, 0x41, 1, 0x3a, 0, 0, ...advance, 0x0c, 0, 0x0b];
    const dir = withModule({ guardrails: wasm(body, { more: [...memory, ...counter] }) });
    const { undecided } = await replayLog({ dir, timeLimitMs: 50_000 });
    expect(undecided.examples).toMatchObject([{ cause: expect.stringContaining("too much memory") }]);
  });

  test("one that prints adds nothing to the report", () => {
    const name = (text) => [text.length, ...Buffer.from(text)];
    const guardrails = wasm([0x41, 0, 0x10, 0], { imports: [...name("env"), ...name("opa_println"), 0, 1] });
    const { status, stdout } = gvagent(["audit", "replay", withModule({ guardrails })]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^FAILED.*replayed deny \[policy.error\]/s)]);
  });

  test("one that keeps failing is given up", () => {
    const dir = copy();
    rewrite(dir, (entry) => swapParts(dir, entry, { guardrails: wasm([0]) }));
    expect(json(["audit", "replay", dir])).toMatchObject({
      differences: { count: 3 },
      undecided: { count: DECISIONS - 3 },
    });
  });

  test("many that loop end the replay early", async () => {
    const dir = copy();
    rewrite(dir, (entry) => swapParts(dir, entry, { guardrails: wasm([...Array(entry.seq).fill(1), ...LOOP]) }));
    const stopped = expect.stringContaining("too many policies");
    expect(await replayLog({ dir, timeLimitMs: 200 })).toMatchObject({ ok: false, decisions: 3, stopped });
  });
});
