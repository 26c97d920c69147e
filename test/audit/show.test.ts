import { spawn, spawnSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, gvagent } from "../support/cli.js";
import { decision, POLICY, SESSION, writeSession } from "./samples.js";
import { editLines, entriesOf, event, linesOf, newLog, write } from "./support.js";

const audit = (...args) => gvagent(["audit", ...args]);
const parsed = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const commands = (...texts) =>
  writeSession(
    newLog(),
    texts.map((command) => decision("allow", "Bash", { command })),
  );
const HOSTILE = "echo \x1b[2J\u009b1m\u202e\u{e0041}\r\n     9  forged";

function parseCsv(text) {
  const cells = (row) =>
    Array.from(
      `${row},`.matchAll(/"((?:[^"]|"")*)",|([^",]*),/gy),
      ([, quoted, plain]) => plain ?? quoted.replaceAll('""', '"'),
    );
  const [header, ...rows] = text.split("\r\n").slice(0, -1).map(cells);
  return rows.map((row) => Object.fromEntries(row.map((cell, index) => [header[index], cell])));
}

test("log shows each kind of entry on one line", async () => {
  const { dir } = await writeSession(newLog());
  expect(
    audit("log", dir)
      .stdout.replace(/ {2}\S+Z/g, "")
      .split("\n"),
  ).toEqual([
    `     0  -  dev  policy.load         success  /p, ${POLICY}`,
    "     1  s1  dev  session.start       success  /w, bubblewrap",
    "     2  s1  dev  tool.decision       ask      Bash  [commands.confirm]  git push # café",
    "     3  s1  ops  tool.approval       success  Bash  decision 2, approver ops, scope once",
    "     4  s1  dev  network.connection  allow    Connect  example.com:443",
    "     5  s1  dev  tool.result         success  Bash  exit 0, 12 ms, 3 bytes",
    "     6  s2  dev  tool.decision       deny     Read  [filesystem.deny]  /w/.env",
    "     7  s2  dev  network.connection  deny     Connect  [network.deny]  [2001:db8::1]:80",
    "     8  s1  dev  file.set_aside      success  /w/.mcp.json, moved to /d/aside/1",
    "     9  s1  dev  session.end         success  s1",
    "",
  ]);
});

test.each([
  ["--session s2", [6, 7]],
  ["--call c1", [2, 3, 4, 5]],
  ["--actor ops", [3]],
  ["--action session", [1, 9]],
  ["--tool Bash", [2, 3, 5]],
  ["--tool Connect --effect deny", [7]],
  ["--rule filesystem", [6]],
  ["--rule file", []],
  ["--since 2020-01-02T07:00 --until 2020-01-02T11:00+02:00", [7, 8]],
  ["--until 2020-01-02", []],
  ["--since 7d", []],
  ["--since 99999d -n 3", [7, 8, 9]],
  ["--session s2 -n 3", [6, 7]],
  ["-n 2", [8, 9]],
  ["-n 0", []],
])("log %s shows entries %j", async (flags, seqs) => {
  const where = newLog({ segmentBytes: 1 });
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  for (const [hour, each] of SESSION.entries()) {
    vi.setSystemTime(Date.UTC(2020, 0, 2, hour));
    await writeSession(where, [each]);
  }
  const { status, stdout } = gvagent(["audit", "log", where.dir, "--json", ...flags.split(" ")], {
    env: { TZ: "Asia/Tokyo" },
  });
  expect([status, parsed(stdout).map(({ seq }) => seq)]).toEqual([0, seqs]);
});

test.each(["--since yesterday", "--until 2027-02-30", "--effect denied", "--last x"])(
  "log refuses %s",
  async (flags) => {
    const [flag, value] = flags.split(" ");
    const { dir } = await write(newLog(), 1);
    expect(audit("log", dir, flag, value)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(flag) });
  },
);

test("log shows what it can of a damaged log, and fails", async () => {
  const { dir } = await write(newLog(), 3);
  editLines(dir, (lines) => lines.splice(1, 1, "\x1b[2J"));
  const { status, stdout, stderr } = audit("log", dir, "--json");
  expect([status, parsed(stdout).map(({ seq }) => seq)]).toEqual([1, [0, 2]]);
  expect(stderr).toMatch(/^BROKEN: \S+ line 2: this line is not an audit entry[ -~]*\n$/);
});

test("log follows new entries into new segments", async () => {
  const where = await write(newLog({ segmentBytes: 800 }), 2);
  const child = spawn(process.execPath, [CLI, "audit", "log", where.dir, "--json", "-f", "-n", "1"]);
  onTestFinished(() => child.kill());
  let shown = "";
  child.stdout.on("data", (data) => (shown += data));
  for (const more of [0, 1, 6]) {
    await write(where, more);
    await vi.waitFor(() => expect(parsed(shown)).toEqual(entriesOf(where.dir).slice(1)), 30_000);
  }
});

test("export stops quietly when its reader does", async () => {
  const { dir } = await write(newLog(), Array(20).fill(event({ text: "x".repeat(1e5) })));
  const command = ["-o", "pipefail", "-c", '"$@" | head -c 8', "-", process.execPath, CLI, "audit", "export", dir];
  expect(spawnSync("bash", command, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: '{"seq":0', stderr: "" });
});

test.each(["log", "log --json", "export", "export --format csv", "export --format ocsf"])(
  "a command stays text when %s writes to a terminal",
  async (command) => {
    const { dir } = await commands(HOSTILE);
    const env = { PATH: process.env.PATH, NODE: process.execPath, CLI, DIR: dir };
    const { stdout } = spawnSync("script", ["-qec", `"$NODE" "$CLI" audit ${command} "$DIR"`, "/dev/null"], {
      env,
      encoding: "utf8",
    });
    expect(stdout).toMatch(/^(seq,[ -~]+\r+\n)?[ -~]+forged[ -~]*\r+\n$/);
    if (command === "export") expect(JSON.parse(stdout)).toEqual(entriesOf(dir)[0]);
  },
);

test("JSONL is the stored lines, byte for byte", async () => {
  const { dir } = await commands(HOSTILE, "é");
  expect(audit("export", dir).stdout).toBe(`${linesOf(dir).join("\n")}\n`);
});

test("CSV has a row an entry", async () => {
  const { dir } = await writeSession(newLog());
  const { prev, v, details, ...fields } = entriesOf(dir)[6];
  const derived = { tool: "Read", effect: "deny", rules: "filesystem.deny", subject: "/w/.env" };
  expect(parseCsv(audit("export", dir, "--format", "csv", "--call", "c2").stdout)).toEqual([
    { ...fields, ...derived, seq: "6", details: JSON.stringify(details) },
  ]);
});

test("no CSV cell is a formula, even where semicolons divide cells, and details stay exact", async () => {
  const texts = ["=1+1", "+1", "-1", " @SUM(A1)", "\t=1", "＝1", 'a;=1,"b"; +2', "a\n=1", HOSTILE];
  const { dir } = await commands(...texts);
  const { stdout } = audit("export", dir, "--format", "csv");
  expect(stdout).not.toMatch(/[,;\n\t][\s"]*[=+\-@＝]/);
  expect(parseCsv(stdout).map(({ details }) => JSON.parse(details).input.request.command)).toEqual(texts);
  expect(parseCsv(stdout)[0].subject).toBe("'=1+1");
});

test("OCSF makes a connection a Network Activity, and the rest API Activities", async () => {
  const { dir } = await writeSession(newLog());
  const events = parsed(audit("export", dir, "--format", "ocsf").stdout);
  expect(events.map((each) => [each.type_uid, each.status_id, each.disposition, each.dst_endpoint])).toEqual([
    [600399, 1, undefined, undefined],
    [600399, 1, undefined, undefined],
    [600399, 99, "Challenge", undefined],
    [600399, 1, "Allowed", undefined],
    [400101, 1, "Allowed", { hostname: "example.com", port: 443 }],
    [600399, 1, undefined, undefined],
    [600399, 2, "Blocked", undefined],
    [400105, 2, "Blocked", { ip: "2001:db8::1", port: 80 }],
    [600399, 1, undefined, undefined],
    [600399, 1, undefined, undefined],
  ]);
  const entry = entriesOf(dir)[6];
  expect(events[6]).toMatchObject({
    time: Date.parse(entry.ts),
    message: "/w/.env",
    status_detail: "because of filesystem.deny",
    actor: { user: { name: "dev" }, session: { uid: "s2" } },
    api: { operation: "tool.decision", request: { uid: "c2" } },
    policy: { uid: POLICY, name: "filesystem.deny" },
    metadata: { uid: entry.event_id, sequence: 6, tenant_uid: "acme" },
    unmapped: { details: entry.details },
  });
});
