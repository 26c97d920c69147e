import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateSignerKey } from "../../src/audit/keys.js";
import { openAuditLog } from "../../src/audit/log.js";
import { sha256 } from "../../src/audit/merkle.js";
import { verifyLog } from "../../src/audit/verify.js";
import { tempFolder } from "../support/folders.js";
import {
  editLines,
  entriesOf,
  event,
  FIRST_SEGMENT,
  filesIn,
  keep,
  newLog,
  relink,
  rotate,
  signerOf,
  write,
} from "./support.js";

test.each([1, 80, 5000])("a torn line of %i bytes is set aside, and that is recorded", async (bytes) => {
  const where = await write(newLog(), 2);
  const torn = '{"seq":2,"prev":"'.padEnd(bytes, "a").slice(0, bytes);
  appendFileSync(join(where.dir, FIRST_SEGMENT), torn);
  await write(where, 1);
  const file = `torn/${sha256(torn)}.torn`;
  expect(entriesOf(where.dir)[2]).toMatchObject({ action: "audit.recover", details: { bytes, file } });
  expect(readFileSync(join(where.dir, file), "utf8")).toBe(torn);
  expect(verifyLog(where)).toMatchObject({ ok: true, entries: 4, unsigned: 0, tornBytes: 0 });
  rmSync(join(where.dir, file));
  expect(verifyLog(where)).toMatchObject({ ok: false, problem: { seq: 2 } });
});

test("a writer that is open sets aside the torn line of another", async () => {
  const where = newLog();
  const log = await openAuditLog(where);
  appendFileSync(join(where.dir, FIRST_SEGMENT), '{"seq":0');
  expect(await log.append(event())).toBe(1);
  await log.close();
  expect(verifyLog(where)).toMatchObject({ ok: true, entries: 2 });
});

const rebuilt = (lines) => [lines.splice(0, 1, lines[0].replace("success", "pending")), relink(lines)];

test.each([
  ["an edited line", ({ dir }) => editLines(dir, (lines) => lines.splice(0, 1, lines[0].replace("success", "error")))],
  ["a rebuilt chain", ({ dir }) => editLines(dir, rebuilt)],
  ["a cut tail", ({ dir }) => editLines(dir, (lines) => lines.pop())],
  ["a missing segment", ({ dir }) => rmSync(join(dir, FIRST_SEGMENT))],
  ["a missing checkpoint", ({ dir }) => rmSync(join(dir, "checkpoint"))],
  ["a missing private key", ({ keyFile }) => rmSync(keyFile)],
  ["another private key", ({ keyFile }) => writeFileSync(keyFile, generateSignerKey().text)],
])("a writer refuses a log with %s, and leaves it as it is", async (_, damage) => {
  const where = await write(newLog(), 4);
  damage(where);
  const before = filesIn(where.dir);
  await expect(openAuditLog(where)).rejects.toThrow("Restore the folder, or move it aside");
  expect(filesIn(where.dir)).toEqual(before);
});

test("a writer that is open signs nothing once the log is cut", async () => {
  const where = await write(newLog({ checkpointMs: 3_600_000 }), 2);
  const log = await openAuditLog(where);
  await log.append(event());
  editLines(where.dir, (lines) => lines.pop());
  await expect(log.append(event())).rejects.toThrow("the segment was cut");
  await expect(log.close()).rejects.toThrow("the segment was cut");
  expect(keep(where.dir).since.size).toBe(2);
});

test("a writer refuses a folder that was put back to an earlier state", async () => {
  const where = await write(newLog(), 2);
  const backup = tempFolder();
  cpSync(where.dir, backup, { recursive: true });
  await write(where, 2);
  cpSync(backup, where.dir, { recursive: true });
  await expect(openAuditLog(where)).rejects.toThrow("the log was rolled back: 4 entries were signed");
  rmSync(`${where.dir}.state`, { recursive: true });
  expect(verifyLog(await write(where, 1))).toMatchObject({ ok: true, entries: 3 });
});

test("a writer goes on when a power cut took back only the newest checkpoint", async () => {
  const where = await write(newLog(), 2);
  const { since } = keep(where.dir);
  writeFileSync(join((await write(where, 2)).dir, "checkpoint"), since.signed);
  expect(verifyLog(await write(where, 0))).toMatchObject({ ok: true, entries: 4, unsigned: 0 });
});

test("the log that follows a deleted one has a new key, and the old key is kept", async () => {
  const where = await write(newLog(), 2);
  const old = signerOf(where);
  rmSync(where.dir, { recursive: true });
  expect(verifyLog(await write(where, 1))).toMatchObject({ ok: true, entries: 1 });
  expect(verifyLog({ ...where, key: old.verifier })).toMatchObject({ ok: false });
  expect(signerOf({ keyFile: `${where.keyFile}.${old.verifier.id}.old` }).text).toBe(old.text);
});

test.each(["checkpoint", "verifier.key"])("a rotation that stopped before it replaced %s is finished", async (file) => {
  const where = await write(newLog(), 1);
  const old = keep(where.dir);
  const obstacle = join(where.dir, `.${file}.tmp`);
  mkdirSync(obstacle);
  await expect(rotate(where)).rejects.toThrow("cannot rotate the key");
  expect(verifyLog({ ...where, ...old })).toMatchObject({ ok: true, entries: 2 });
  rmSync(obstacle, { recursive: true });
  expect(verifyLog({ ...(await write(where, 1)), ...old })).toMatchObject({ ok: true, entries: 3, unsigned: 0 });
  expect(signerOf(where).verifier.text).toBe(entriesOf(where.dir)[1].details.to);
});

test("a next key whose rotation was never written is forgotten", async () => {
  const where = await write(newLog(), 1);
  const { key } = keep(where.dir);
  writeFileSync(`${where.keyFile}.next`, generateSignerKey(key.name).text);
  expect(verifyLog({ ...(await write(where, 1)), key })).toMatchObject({ ok: true, rotations: [] });
  expect(existsSync(`${where.keyFile}.next`)).toBe(false);
});
