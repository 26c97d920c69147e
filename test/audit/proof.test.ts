import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generateSignerKey } from "../../src/audit/keys.js";
import { checkProof, proveEntry } from "../../src/audit/proof.js";
import { gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { editLines, keep, linesOf, newLog, rotate, write } from "./support.js";

test("every entry of a log of every size up to 20 has a proof", async () => {
  const where = newLog({ segmentBytes: 1500 });
  for (let size = 1; size <= 20; size++) {
    const { key } = keep((await write(where, 1)).dir);
    const lines = linesOf(where.dir);
    expect(lines.map((_, seq) => checkProof(proveEntry(where.dir, seq), key).text)).toEqual(lines);
  }
});

test("no proof holds with a character changed, or under another key", async () => {
  const { dir } = await write(newLog(), 7);
  const { key } = keep(dir);
  const proof = proveEntry(dir, 2);
  for (let at = 0; at < proof.length; at++) {
    const changed = proof.slice(0, at) + (proof[at] === "3" ? "4" : "3") + proof.slice(at + 1);
    expect(() => checkProof(changed, key), `character ${at}`).toThrow();
  }
  expect(() => checkProof(proof, generateSignerKey(key.name).verifier)).toThrow("not signed by the given key");
});

test("trust in a key passes to its successors, and never back", async () => {
  const where = await write(newLog(), 2);
  const [first, early] = [keep(where.dir).key, proveEntry(where.dir, 1)];
  const second = keep((await rotate(where)).dir).key;
  const third = keep((await rotate(where)).dir).key;
  const late = proveEntry(where.dir, 1);
  expect([first, second, third].map((key) => checkProof(late, key).entry.seq)).toEqual([1, 1, 1]);
  const withRotations = early.replace(/^extra .*/m, /^extra .*/m.exec(late)[0]);
  expect(checkProof(withRotations, first).entry.seq).toBe(1);
  expect(() => checkProof(withRotations, second)).toThrow("not signed by the given key");
});

test("there is no proof of an absent or unsigned entry, or from a broken log", async () => {
  const where = await write(newLog(), 2);
  const { since } = keep(where.dir);
  writeFileSync(join((await write(where, 1)).dir, "checkpoint"), since.signed);
  const prove = (seq) => gvagent(["audit", "prove", seq, where.dir]);
  const refused = (status, message) => ({ status, stdout: "", stderr: expect.stringContaining(message) });
  expect(prove("2")).toEqual(refused(2, "no checkpoint covers entry 2"));
  expect(prove("3")).toEqual(refused(2, "there is no entry 3"));
  expect(prove("1.5")).toEqual(refused(2, "SEQ must be a whole number"));
  editLines(where.dir, (lines) => lines.shift());
  expect(prove("1")).toEqual(refused(1, "BROKEN"));
});

test("check-proof needs only the proof and a key", async () => {
  const { dir } = await write(newLog(), 5);
  const { key } = keep(dir);
  const proof = gvagent(["audit", "prove", "3", dir]).stdout;
  expect(proof).toBe(proveEntry(dir, 3));
  const cwd = tempFolder({
    key: key.text,
    good: proof.replaceAll("\n", "\r\n"),
    bad: proof.replace("index 3", "index 2"),
  });
  const check = (...args) => gvagent(["audit", "check-proof", "--key", "key", ...args], { cwd });
  const stdout = `OK: entry 3 is among the 5 that ${key.name} signed\n${linesOf(dir)[3]}\n`;
  expect(check("good")).toEqual({ status: 0, stdout, stderr: "" });
  expect(JSON.parse(check("good", "--json").stdout)).toMatchObject({ ok: true, entry: { seq: 3 } });
  expect(check("bad")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("NOT PROVEN: bad: the entry is not"),
  });
});
