import { appendFileSync, cpSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generateSignerKey } from "../../src/audit/keys.js";
import { leafHash } from "../../src/audit/merkle.js";
import { rotationEvent } from "../../src/audit/rotation.js";
import { segmentName } from "../../src/audit/segments.js";
import { verifyLog } from "../../src/audit/verify.js";
import { gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { POLICY, writeSession } from "./samples.js";
import {
  editLines,
  FIRST_SEGMENT,
  filesIn,
  keep,
  linesOf,
  newLog,
  relink,
  rotate,
  signAgain,
  signerOf,
  write,
} from "./support.js";

const broken = (file, message, place = {}) => ({
  ok: false,
  problem: { file, ...place, message: expect.stringContaining(message) },
});
const edit = (index) => (lines) => lines.splice(index, 1, lines[index].replace("success", "denied"));
const rewrite = (index) => (lines) => [edit(index), relink].map((step) => step(lines));

test.each([
  ["an edited first line", edit(0), 1, "this line was changed"],
  ["an edited line", edit(2), 3, "this line was changed"],
  ["an edited last line", edit(5), 6, "not what the checkpoint signed"],
  ["an edited seq", (lines) => lines.splice(2, 1, lines[2].replace(":2,", ":7,")), 3, "seq or prev was changed"],
  ["a removed first line", (lines) => lines.shift(), 1, "entry 0 was removed"],
  ["removed lines", (lines) => lines.splice(2, 2), 3, "entries 2 to 3 were removed"],
  ["an inserted line", (lines) => lines.splice(2, 0, '{"a":1}'), 3, "changed or inserted"],
  ["a blank line", (lines) => lines.splice(2, 0, ""), 3, "changed or inserted"],
  ["a repeated line", (lines) => lines.splice(2, 0, lines[1]), 3, "inserted, repeated or moved"],
  ["reordered lines", (lines) => lines.splice(2, 2, lines[3], lines[2]), 3, "entry 2 was removed or moved"],
  ["a cut tail", (lines) => lines.splice(4), 5, "covers 6 entries and 4 are here"],
  ["an emptied log", (lines) => lines.splice(0), 1, "covers 6 entries and 0 are here"],
  ["a line added at the end", (lines) => lines.push(lines[5]), 7, "inserted, repeated or moved"],
  ["an edit with the chain rebuilt", rewrite(1), 6, "the chain was rebuilt"],
])("verify finds %s, and says where", async (_, change, line, message) => {
  const { dir } = await write(newLog(), 6);
  editLines(dir, change);
  expect(verifyLog({ dir })).toEqual(broken(FIRST_SEGMENT, message, { line, seq: line - 1 }));
});

test.each([
  ["a missing first segment", segmentName(0), rmSync, segmentName(3), "segment before this one is missing"],
  ["a missing middle segment", segmentName(3), rmSync, segmentName(6), "entries 3 to 5 were removed"],
  ["a missing last segment", segmentName(6), rmSync, segmentName(3), "its last segment is missing"],
  ["a segment cut within a line", segmentName(3), (path) => truncateSync(path, 500), segmentName(3), "has no end"],
  ["a renamed segment", segmentName(6), (path) => renameSync(path, join(path, "../z.jsonl")), "z.jsonl", "renamed"],
  ["a stray file", "out.jsonl", (path) => writeFileSync(path, ""), "out.jsonl", "was added"],
  ["a missing checkpoint", "checkpoint", rmSync, "checkpoint", "the file is missing"],
  ["an emptied checkpoint", "checkpoint", truncateSync, "checkpoint", "not a signed note"],
  ["a missing verifier key", "verifier.key", rmSync, "verifier.key", "the file is missing"],
])("verify finds %s", async (_, victim, damage, file, message) => {
  const { dir } = await write(newLog({ segmentBytes: 800 }), 7);
  damage(join(dir, victim));
  expect(verifyLog({ dir })).toMatchObject(broken(file, message));
});

test("verify finds a changed or missing bundle", async () => {
  const { dir } = await writeSession(newLog());
  const file = `bundles/${POLICY}.bundle`;
  appendFileSync(join(dir, file), "!");
  expect(verifyLog({ dir })).toEqual(broken(file, "the file was changed"));
  rmSync(join(dir, file));
  expect(verifyLog({ dir })).toEqual(broken(FIRST_SEGMENT, `is missing: ${file}`, { line: 3, seq: 2 }));
});

test("a log signed again with another key passes only without --key and --since, and verify says so", async () => {
  const { dir } = await write(newLog(), 4);
  const { key, since } = keep(dir);
  signAgain(dir, generateSignerKey(key.name));
  const notRuledOut = [expect.stringContaining("--key"), expect.stringContaining("--since")];
  expect(verifyLog({ dir })).toMatchObject({ ok: true, notRuledOut });
  expect(verifyLog({ dir, key })).toEqual(broken("checkpoint", "not the given key"));
  expect(verifyLog({ dir, since })).toEqual(broken("checkpoint", "was not signed by this log's key"));
});

test.each([
  ["rewritten", rewrite(1), broken(FIRST_SEGMENT, "was rewritten", { line: 4, seq: 3 })],
  ["rolled back", (lines) => lines.splice(3), broken("checkpoint", "was rolled back")],
])("a log %s by the key's holder passes only without --since", async (_, change, verdict) => {
  const where = await write(newLog(), 4);
  const { dir } = where;
  const { key, since } = keep(dir);
  await write(where, 2);
  expect(verifyLog({ dir, key, since })).toMatchObject({ ok: true, entries: 6, notRuledOut: [] });
  editLines(dir, change);
  signAgain(dir, signerOf(where));
  expect(verifyLog({ dir, key })).toMatchObject({ ok: true, notRuledOut: [expect.stringContaining("--since")] });
  expect(verifyLog({ dir, key, since })).toEqual(verdict);
});

test("a key and a checkpoint from any time hold across rotations", async () => {
  const where = await write(newLog(), 2);
  const kept = [keep(where.dir), keep((await rotate(where)).dir), keep((await write(await rotate(where), 1)).dir)];
  expect(new Set(kept.map(({ key }) => key.text)).size).toBe(3);
  for (const { key } of kept) {
    for (const { since } of kept) expect(verifyLog({ ...where, key, since })).toMatchObject({ ok: true, entries: 5 });
  }
});

test("a replaced key can no longer sign the log", async () => {
  const where = await write(newLog(), 2);
  const old = signerOf(where);
  signAgain((await rotate(where)).dir, old);
  expect(verifyLog(where)).toEqual(broken("checkpoint", "no valid signature"));
});

test("a rotation counts only with both signatures, and only in its own place", async () => {
  const where = await write(newLog(), 2);
  const { dir } = where;
  const owner = signerOf(where);
  const thief = generateSignerKey(owner.verifier.name);
  function verdictWith(from, seq) {
    editLines(dir, (lines) => {
      const rotation = rotationEvent(from, thief, seq, leafHash(Buffer.from(lines[1])), "dev");
      lines[2] = JSON.stringify({ ...JSON.parse(lines[1]), ...rotation });
      relink(lines);
    });
    signAgain(dir, thief);
    return verifyLog({ dir, key: owner.verifier });
  }
  expect(verdictWith({ ...owner, privateKey: thief.privateKey }, 2)).toMatchObject(broken(FIRST_SEGMENT, "both keys"));
  expect(verdictWith(owner, 1)).toMatchObject(broken(FIRST_SEGMENT, "another place"));
  expect(verdictWith(owner, 2)).toMatchObject({ ok: true });
});

test("every change of a single byte is found", async () => {
  const where = await writeSession(newLog({ segmentBytes: 3000 }));
  appendFileSync(
    join(
      where.dir,
      Object.keys(filesIn(where.dir)).findLast((name) => name.endsWith(".jsonl")),
    ),
    "{",
  );
  const { dir } = await write(await rotate(where), 1);
  const files = Object.keys(filesIn(dir)).map((name) => [join(dir, name), readFileSync(join(dir, name))]);
  function isFound([path, bytes], at, mask) {
    const changed = Buffer.from(bytes);
    changed[at] ^= mask;
    writeFileSync(path, changed, { flag: "r+" });
    const { ok } = verifyLog({ dir });
    writeFileSync(path, bytes, { flag: "r+" });
    return !ok;
  }
  // Each byte of each file once, with a seeded mask; then seeded places again, for more masks.
  const mask = fc.integer({ min: 1, max: 255 });
  for (const file of files) {
    const masks = fc.sample(mask, file[1].length);
    expect([file[0], masks.flatMap((each, at) => (isFound(file, at, each) ? [] : [at]))]).toEqual([file[0], []]);
  }
  const changes = fc.property(fc.constantFrom(...files), fc.nat(), mask, (file, at, each) =>
    isFound(file, at % file[1].length, each),
  );
  fc.assert(changes, { numRuns: 500 });
  expect(verifyLog({ dir })).toMatchObject({ ok: true, entries: 13 });
});

test("the command needs only a copy of the folder, changes nothing, and counts what is unsigned", async () => {
  const where = await write(newLog(), 2);
  const { key, since } = keep(where.dir);
  const dir = tempFolder();
  cpSync((await write(where, 1)).dir, dir, { recursive: true });
  writeFileSync(join(dir, "checkpoint"), since.signed);
  appendFileSync(join(dir, FIRST_SEGMENT), '{"seq"');
  const kept = tempFolder({ key: `\ufeff${key.text}`, since: `\ufeff${since.signed.replaceAll("\n", "\r\n")}` });
  const before = filesIn(dir);
  expect(gvagent(["audit", "verify", dir, "--key", join(kept, "key"), "--since", join(kept, "since")])).toEqual({
    status: 0,
    stderr: "",
    stdout: [
      "OK: 3 entries, chain intact",
      `The checkpoint covers 2, signed by ${key.name}+${key.id}; 1 entry after it.`,
      "Not ruled out: entries after the checkpoint were added, changed or cut (they are unsigned).",
      "The last line is unfinished (6 bytes); the next writer sets it aside.\n",
    ].join("\n"),
  });
  expect(filesIn(dir)).toEqual(before);
});

test("the command exits with 1 for a broken log, and with 2 when it cannot tell", async () => {
  const { root, dir, keyFile } = await write(newLog(), 3);
  editLines(dir, edit(0));
  const run = (...args) => gvagent(["audit", "verify", ...args], { env: { GVAGENT_DATA_DIR: root } });
  expect(run()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`BROKEN: ${FIRST_SEGMENT} line 1 (seq 0)`),
  });
  expect(JSON.parse(run("--json").stdout)).toEqual(broken(FIRST_SEGMENT, "was changed", { line: 1, seq: 0 }));
  expect(run(root)).toMatchObject({ status: 2, stderr: expect.stringContaining("holds no audit log") });
  expect(run("--key", keyFile)).toMatchObject({ status: 2, stderr: expect.stringContaining("it is a private key") });
});

test("rotate-key prints a key that verifies the log, and starts no log of its own", async () => {
  const where = newLog();
  const run = () => gvagent(["audit", "rotate-key"], { env: { GVAGENT_DATA_DIR: where.root, USER: "ops" } });
  expect(run()).toMatchObject({ status: 2, stderr: expect.stringContaining("there is no audit log") });
  const old = keep((await write(where, 1)).dir);
  expect(run()).toMatchObject({ status: 0, stdout: `${keep(where.dir).key.text}\n` });
  expect(keep(where.dir).key.text).not.toBe(old.key.text);
  expect(JSON.parse(linesOf(where.dir)[1])).toMatchObject({ actor: "ops", action: "audit.key.rotate" });
  expect(verifyLog({ ...where, ...old })).toMatchObject({ ok: true, unsigned: 0 });
});
