// `gvagent exec` from the start of its process to the end, on a new log and on a long one.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runProgram, stdoutOf } from "./support/processes.mjs";
import { importSource, inProject, tempFolder } from "./support/project.mjs";
import { atMost, faster, row } from "./support/rows.mjs";
import { SRT_SETTINGS } from "./support/srt-settings.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { CAT, checkProbe, makeWorkspace, PROBE } from "./support/workspace.mjs";

const ENTRIES = 1_000_000;

/** The probe is also the first run, which makes the key and builds the policy. */
async function commandJob(args, variables) {
  const options = { cwd: makeWorkspace(), env: { ...process.env, ...variables } };
  const run = (command) => runProgram([process.execPath, ...args, "-c", command], options);
  checkProbe(stdoutOf(await run(PROBE)));
  return { run: () => run(CAT.command), check: (result) => assert.equal(stdoutOf(result), CAT.output) };
}

const execJob = (dataDir) =>
  commandJob([inProject("dist/cli/main.cjs"), "exec", "--sandbox", "bubblewrap"], { GVAGENT_DATA_DIR: dataDir });

function srtJob() {
  const settings = join(tempFolder({ "srt.json": JSON.stringify(SRT_SETTINGS) }), "srt.json");
  return commandJob([inProject("bench/node_modules/.bin/srt"), "--settings", settings]);
}

const signedEntries = (dataDir) => Number(readFileSync(join(dataDir, "audit/checkpoint"), "utf8").split("\n")[1]);

/** Repeats the entries of the calls that the log holds until there are a million. */
async function lengthen(dataDir) {
  const { audit: dir, auditKey: keyFile } = (await importSource("config/settings.ts")).dataPaths(dataDir);
  const segment = readdirSync(dir).find((name) => name.endsWith(".jsonl"));
  const lines = readFileSync(join(dir, segment), "utf8").trim().split("\n");
  const events = lines.map((line) => JSON.parse(line)).filter(({ action }) => action.startsWith("tool."));
  const log = await (await importSource("audit/log.ts")).openAuditLog({ dir, keyFile, tenant: "default" });
  const append = (_, index) => log.append(events[index % events.length], { durable: false });
  for (let count = 0; count < ENTRIES; count += 1000) await Promise.all(Array.from({ length: 1000 }, append));
  await log.close();
  execFileSync("sync", ["--file-system", dir]);
}

export default async function exec({ quick }) {
  const rounds = quick ? 5 : 41;
  const longDir = tempFolder();
  const jobs = [await execJob(tempFolder()), await srtJob(), await execJob(longDir)];
  await lengthen(longDir);
  const before = signedEntries(longDir);
  const [ours, theirs, long] = await sideBySide(
    rounds,
    jobs.map((job) => () => burst(job)),
  );
  assert.ok(before >= ENTRIES && signedEntries(longDir) >= before + 2 * rounds, "the calls are not in the long log");
  return [
    row("gvagent exec, the whole process", "the srt command", [ours, theirs], "ms", faster(2)),
    row("The same on a million-entry log", "ours on a new log", [long, ours], "ms", atMost(1.1)),
  ];
}
