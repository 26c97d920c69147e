import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundleFile, readBundle } from "../../src/audit/bundles.js";
import { openAuditLog } from "../../src/audit/log.js";
import { sha256 } from "../../src/audit/merkle.js";
import { readEntries, startCursor } from "../../src/audit/read.js";
import { editLines, FIRST_SEGMENT, linesOf, newLog, write } from "./support.js";

const seqs = (options) => Array.from(readEntries(options), ({ entry }) => entry.seq);

test("entries come in order across segments, and progress ends at the total", async () => {
  const { dir } = await write(newLog({ segmentBytes: 800 }), 7);
  const progress = [];
  const read = [...readEntries({ dir, onProgress: (...step) => progress.push(step) })];
  expect(read).toEqual(linesOf(dir).map((text) => ({ text, entry: JSON.parse(text) })));
  const total = linesOf(dir).join("\n").length + 1;
  expect(progress.at(-1)).toEqual([total, total]);
});

test("a cursor yields only what is new, and never an unfinished line", async () => {
  const where = await write(newLog({ segmentBytes: 800 }), 1);
  const options = { dir: where.dir, cursor: startCursor() };
  appendFileSync(join(where.dir, FIRST_SEGMENT), '{"seq":1,"pr');
  expect(seqs(options)).toEqual([0]);
  expect(seqs(options)).toEqual([]);
  await write(where, 4);
  expect(seqs(options)).toEqual([1, 2, 3, 4, 5]);
});

test("a line that is no entry is thrown with its place, or skipped if the caller takes it", async () => {
  const { dir } = await write(newLog(), 3);
  editLines(dir, (lines) => lines.splice(1, 1, "[]"));
  const message = `${FIRST_SEGMENT} line 2: this line is not an audit entry: it is not an object`;
  expect(() => seqs({ dir })).toThrow(message);
  const problems = [];
  expect(seqs({ dir, onBadLine: (problem) => problems.push(problem.message) })).toEqual([0, 2]);
  expect(problems).toEqual([message]);
});

test("a folder without a log is an error, and an empty log is not", async () => {
  const where = newLog();
  for (const dir of [where.dir, where.root]) expect(() => seqs({ dir })).toThrow(`there is no audit log in ${dir}`);
  expect(seqs(await write(where, 0))).toEqual([]);
});

test("a bundle is read back only if it still has its hash", async () => {
  const where = newLog();
  const hash = sha256("policy");
  const log = await openAuditLog(where);
  await log.storeBundle(hash, () => Buffer.from("policy"));
  await log.close();
  expect(readBundle(where.dir, hash).toString()).toBe("policy");
  expect(() => readBundle(where.dir, sha256("other"))).toThrow("the policy bundle is missing");
  writeFileSync(join(where.dir, bundleFile(hash)), "Policy");
  expect(() => readBundle(where.dir, hash)).toThrow("the file was changed");
});
