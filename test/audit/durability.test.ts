import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { verifyLog } from "../../src/audit/verify.js";
import { tempFolder } from "../support/folders.js";
import { entriesOf, event, keep, newLog, write } from "./support.js";

function program(name) {
  const outfile = join(tempFolder(), `${name}.mjs`);
  const entryPoints = [fileURLToPath(new URL(`programs/${name}.ts`, import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm" });
  return outfile;
}

test("200 kills among 8 writers lose no acknowledged entry, and leave one chain", { timeout: 300_000 }, async () => {
  const where = await write(newLog({ segmentBytes: 200_000, checkpointMs: 5, lockWaitMs: 120_000 }), 1);
  const kept = keep(where.dir);
  const writer = program("busy-writer");
  const moments = fc.sample(fc.noBias(fc.nat(150)), 200);
  const acknowledged = [];

  async function runAndKill(id) {
    const child = spawn(process.execPath, [writer, JSON.stringify({ where, id, event: event() })]);
    onTestFinished(() => child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (data) => (output[name] += data));
    const closed = once(child, "close");
    // One in four is killed counting from its start, the rest from their first acknowledged entry.
    const awaited = id % 4 === 0 ? /^started\n/ : /\n\d/;
    await Promise.race([
      closed,
      new Promise((go) => child.stdout.on("data", () => awaited.test(output.stdout) && go())),
    ]);
    await sleep(moments[id]);
    child.kill("SIGKILL");
    expect([await closed, output.stderr]).toEqual([[null, "SIGKILL"], ""]);
    acknowledged.push(...output.stdout.split("\n").slice(1, -1));
  }

  let next = 0;
  async function slot() {
    while (next < moments.length) await runAndKill(next++);
  }
  await Promise.all(Array.from({ length: 8 }, slot));

  expect(verifyLog({ ...where, ...kept })).toMatchObject({ ok: true });
  expect(verifyLog({ ...(await write(where, 0)), ...kept })).toMatchObject({ ok: true, unsigned: 0, tornBytes: 0 });
  const named = entriesOf(where.dir).filter(({ details }) => details.name);
  const stored = new Set(named.map(({ seq, details }) => `${seq} ${details.name}`));
  expect(acknowledged.length).toBeGreaterThanOrEqual(150);
  expect(acknowledged.filter((entry) => !stored.has(entry))).toEqual([]);
  expect(new Set(named.map(({ details }) => details.name)).size).toBe(named.length);
});

test("a full disk refuses entries and loses none, and the log goes on when there is room", () => {
  const where = newLog({ segmentBytes: 30_000, checkpointMs: 3_600_000 });
  const copy = tempFolder();
  const command = [process.execPath, program("disk-filler"), JSON.stringify({ where, copy, event: event() })];
  const mounted = ["sh", "-c", 'mount -t tmpfs -o size=160k tmpfs "$0" && exec "$@"', where.root, ...command];
  const { outcomes, whileFull } = JSON.parse(execFileSync("unshare", ["--map-root-user", "--mount", ...mounted]));

  const accepted = outcomes.flatMap((seq, index) => (typeof seq === "number" ? [[seq, String(index)]] : []));
  const refusals = new Set(outcomes.filter((outcome) => typeof outcome === "string"));
  expect([...refusals]).toEqual([
    `cannot append to the audit log ${where.dir}: ENOSPC: no space left on device, write`,
  ]);
  expect(whileFull.close).toContain("ENOSPC");
  expect(whileFull.verdict).toMatchObject({ ok: true, entries: accepted.length - 1, tornBytes: 0 });
  expect(entriesOf(copy).map(({ seq, resource_id }) => [seq, resource_id])).toEqual(accepted);
  expect(verifyLog({ dir: copy })).toMatchObject({ ok: true, unsigned: 0 });
});
