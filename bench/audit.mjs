// The audit log: appends, the cost of one short-lived writer, and verification of a million entries.
import { execFileSync, spawnSync } from "node:child_process";
import { hash, randomUUID } from "node:crypto";
import { closeSync, fdatasyncSync, mkdtempSync, openSync, readdirSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ENTRIES = 1_000_000;
const CALLERS = 64;
const BUNDLE = Buffer.from("a policy bundle");
const POLICY = hash("sha256", BUNDLE);
const env = { PATH: process.env.PATH };

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The two entries that the gateway records for one `cat`. */
function call(n) {
  const [session, workspace, file] = [randomUUID(), "/home/dev/project", `src/file-${n}.ts`];
  const who = { actor: "dev", actor_type: "agent", session, call_id: randomUUID() };
  const common = { ...who, resource: "tool", resource_id: "Bash", result: "success" };
  const path = `${workspace}/${file}`;
  const input = {
    tool: "Bash",
    request: { command: `cat ${file}` },
    commands: [{ program: "cat", args: [file], options: {}, operands: [path], span: [0, 22] }],
    files: [{ path, access: "read", command: 0, span: [4, 22] }],
    network: [],
    unknown: [],
    principal: { user: "dev", tenant: "default", roles: [] },
    session: { id: session, workspace, home: "/home/dev", labels: [] },
    time: new Date().toISOString(),
    sandboxed: true,
  };
  const decision = { effect: "allow", reasons: [], policy: POLICY, layers: [POLICY], evaluator: "1", input };
  const result = { exit_code: 0, is_error: false, duration_ms: 3, output: { sha256: POLICY, bytes: n } };
  return [
    { ...common, action: "tool.decision", details: decision },
    { ...common, action: "tool.result", details: result },
  ];
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the measurements in turn, so that each meets the same load, and returns their medians. */
async function sideBySide(rounds, ...measures) {
  const results = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index].push(await measure());
  }
  return results.map(median);
}

async function appends(log, plainFile) {
  const [decision, result] = call(0);
  const fd = openSync(plainFile, "a");
  function plain() {
    writeSync(fd, `${JSON.stringify(decision)}\n`);
    fdatasyncSync(fd);
  }
  async function caller() {
    for (let n = 0; n < 100; n++) await log.append(decision);
  }
  const [ours, theirs] = await sideBySide(
    9,
    async () => (CALLERS * 100_000) / (await timed(() => Promise.all(Array.from({ length: CALLERS }, caller)))),
    async () => 500_000 / (await timed(() => Array.from({ length: 500 }, plain))),
  );
  const [pair, one] = await sideBySide(
    150,
    () => sleep(10).then(() => timed(() => log.append(decision).then(() => log.append(result, { durable: false })))),
    () => sleep(10).then(() => timed(plain)),
  );
  closeSync(fd);
  await log.close();
  const peer = "one write and fdatasync an entry";
  return [
    row(`Durable audit appends, ${CALLERS} callers`, peer, ours, theirs, "/s", "10× more", ours >= 10 * theirs),
    row("A call's two audit entries, calls 10 ms apart", peer, pair, one, "ms", "under 1 ms", pair < 1),
  ];
}

async function fill(log) {
  for (let n = 0; n < ENTRIES; n += 1000) {
    const events = Array.from({ length: 500 }, (_, index) => call(n + index)).flat();
    await Promise.all(events.map((event) => log.append(event, { durable: false })));
  }
  await log.close();
}

async function verification(dir) {
  const segments = readdirSync(dir).filter((name) => name.endsWith(".jsonl"));
  const peak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  let megabytes = 0;
  function verify() {
    const args = ["--import", peak, inProject("dist/cli/main.cjs"), "audit", "verify", dir];
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
    if (!stdout.startsWith(`OK: ${ENTRIES} entries`)) throw new Error(`audit verify failed: ${stdout}${stderr}`);
    megabytes = Math.max(megabytes, (Number(stderr) * 1024) / 1e6);
  }
  const digest = () => execFileSync("openssl", ["dgst", "-sha256", ...segments], { cwd: dir, env });
  const [ours, theirs] = await sideBySide(3, ...[verify, digest].map((work) => () => timed(work)));
  const work = "audit verify, 1 million entries";
  return [
    row(work, "openssl dgst -sha256", ours, theirs, "ms", "at most 5× its time", ours <= 5 * theirs),
    row(`${work}, peak memory`, "the limit", megabytes, 200, "MB", "under 200 MB", megabytes < 200),
  ];
}

/** What `gvagent exec` does to the log, timed inside a new process each time. */
async function shortLivedWriter(module, long, empty) {
  const script = `
    const [module, where, [decision, result]] = JSON.parse(process.argv[1]);
    const { openAuditLog } = await import(module);
    const start = performance.now();
    const log = await openAuditLog(where);
    await log.append({ ...result, action: "session.start" }, { durable: false });
    await log.append(decision);
    await log.append(result, { durable: false });
    await log.append({ ...result, action: "session.end" }, { durable: false });
    await log.close();
    const took = performance.now() - start;
    console.log(took);`;
  const run = (where) => () => {
    const args = ["--input-type=module", "-e", script, JSON.stringify([module, where, call(0)])];
    return Number(execFileSync(process.execPath, args, { env, encoding: "utf8" }));
  };
  const [ours, theirs] = await sideBySide(21, run(long), run(empty));
  const work = "Open, 4 appends and close on a million-entry log";
  const met = ours < 15 && ours < 1.25 * theirs;
  return [row(work, "the same on a new log", ours, theirs, "ms", "under 15 ms, and at most 1.25× its time", met)];
}

function row(work, peer, ours, theirs, unit, target, met) {
  return { work, peer, ours, theirs, unit, target, met };
}

export default async function audit() {
  // Not the temporary folder, which is often in memory, where a sync costs nothing.
  const root = mkdtempSync("/var/tmp/gv-bench-");
  try {
    const outfile = join(root, "log.mjs");
    const entryPoints = [inProject("src/audit/log.ts")];
    await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", target: "node20" });
    const module = pathToFileURL(outfile).href;
    const { openAuditLog } = await import(module);
    const where = (name) => ({ dir: join(root, name), keyFile: join(root, `${name}.key`), tenant: "default" });
    async function open(name) {
      const log = await openAuditLog(where(name));
      await log.storeBundle(POLICY, () => BUNDLE);
      return log;
    }
    const rows = await appends(await open("busy"), join(root, "plain"));
    await fill(await open("long"));
    rows.push(...(await verification(where("long").dir)));
    return [...rows, ...(await shortLivedWriter(module, where("long"), where("new")))];
  } finally {
    rmSync(root, { recursive: true });
  }
}
