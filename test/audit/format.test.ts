import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { generateSignerKey } from "../../src/audit/keys.js";
import { gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { writeSession } from "./samples.js";
import { editLines, keep, newLog, relink, signAgain, write } from "./support.js";

const cwd = fileURLToPath(new URL("../../fixtures/audit/v1", import.meta.url));
const [, RECIPE] = /```bash\n(.*?)```/s.exec(readFileSync(new URL("../../docs/audit.md", import.meta.url), "utf8"));

function recipe(dir, key = join(dir, "verifier.key")) {
  const { status, stdout } = spawnSync("bash", ["-c", RECIPE, "verify.sh", dir, key], { encoding: "utf8" });
  return [status, stdout];
}

test("a folder and a proof of format version 1 still verify", () => {
  const audit = (...args) => JSON.parse(gvagent(["audit", ...args, "--key", "earlier.key", "--json"], { cwd }).stdout);
  const intact = { ok: true, entries: 13, unsigned: 0, rotations: 1, notRuledOut: [] };
  expect(audit("verify", "audit", "--since", "earlier.checkpoint")).toMatchObject(intact);
  expect(audit("check-proof", "6.tlog-proof")).toMatchObject({ ok: true, entry: { seq: 6, result: "denied" } });
});

test("the manual's recipe accepts intact logs", async () => {
  expect(recipe(join(cwd, "audit"))).toEqual([0, "OK: 13 entries, 13 signed\n"]);
  expect(recipe((await write(newLog(), 0)).dir)).toEqual([0, "OK: 0 entries, 0 signed\n"]);
  expect(recipe((await writeSession(newLog())).dir)).toEqual([0, "OK: 10 entries, 10 signed\n"]);
});

test.each([
  ["the link to entry 2", (dir) => editLines(dir, (lines) => lines.splice(1, 1, `${lines[1]}\0`))],
  ["the log was cut", (dir) => editLines(dir, (lines) => lines.pop())],
  ["the root", (dir) => editLines(dir, (lines) => relink(lines.reverse()))],
  ["the signature", (dir) => signAgain(dir, generateSignerKey(keep(dir).key.name))],
])("the manual's recipe reports: %s", async (finding, damage) => {
  const { dir } = await write(newLog(), 3);
  const key = join(tempFolder(), "key");
  cpSync(join(dir, "verifier.key"), key);
  damage(dir);
  expect(recipe(dir, key)).toEqual([1, `BROKEN: ${finding}\n`]);
});
