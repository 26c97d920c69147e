// Runs each bench/NAME.mjs in a process of its own, and prints its rows. README.md has the usage.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ensureNodeModules } from "../scripts/setup/node-modules.mjs";
import { describeMachine } from "./support/machine.mjs";
import { inProject } from "./support/project.mjs";
import { ratioOf, reportText } from "./support/report.mjs";

const LIMIT_MS = 30 * 60_000;

function chosen(names) {
  const files = readdirSync(inProject("bench")).filter((file) => file.endsWith(".mjs") && file !== "run.mjs");
  const all = files.map((file) => file.slice(0, -".mjs".length)).sort();
  const unknown = names.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`there is no benchmark "${unknown}"; choose from ${all.join(", ")}`);
  return names.length > 0 ? [...new Set(names)] : all;
}

/** Resolves with `rows`, or with the `error` that kept the benchmark from giving any. */
async function measure(name, options, stop) {
  // Not the temporary folder, which is often in memory, where a sync costs nothing.
  const root = mkdtempSync("/var/tmp/gv-bench-");
  try {
    const env = { PATH: process.env.PATH, HOME: join(root, "home"), TMPDIR: join(root, "tmp") };
    for (const folder of [env.HOME, env.TMPDIR]) mkdirSync(folder);
    const child = fork(inProject("bench/support/child.mjs"), [name, JSON.stringify(options)], {
      cwd: inProject(""),
      env,
      execArgv: [...process.execArgv, "--expose-gc"],
      stdio: ["ignore", 2, 2, "ipc"],
      timeout: LIMIT_MS,
    });
    let answer;
    child.once("message", (message) => {
      answer = message;
    });
    stop.onabort = () => child.kill();
    const [code, signal] = await once(child, "close");
    return answer ?? { error: `its process ended with ${signal ?? `exit code ${code}`}` };
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

try {
  const flag = { type: "boolean", default: false };
  const { values, positionals } = parseArgs({ options: { json: flag, quick: flag }, allowPositionals: true });
  const { json, quick } = values;
  const names = chosen(positionals);
  ensureNodeModules(inProject("bench"));
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort(new Error(`stopped by ${signal}`)));

  const report = { machine: describeMachine(), quick, rows: [], failures: [] };
  for (const bench of names) {
    console.error(`bench: ${bench}`);
    const { rows = [], error } = await measure(bench, { quick }, stop.signal);
    stop.signal.throwIfAborted();
    report.rows.push(...rows.map((row) => ({ bench, ...row, ratio: ratioOf(row) })));
    if (error) report.failures.push({ bench, error });
  }
  console.log(json ? JSON.stringify(report, null, 2) : reportText(report));
  process.exitCode = report.failures.length > 0 ? 2 : Number(report.rows.some(({ met }) => met === false));
} catch (error) {
  console.error(`bench: ${error.message}`);
  process.exitCode = 2;
}
