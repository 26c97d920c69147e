import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { openAuditLog } from "../../src/audit/log.js";
import { listSegments } from "../../src/audit/segments.js";
import { verifyLog } from "../../src/audit/verify.js";
import { entriesOf, event, linesOf, newLog, write } from "./support.js";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");

test("an entry begins with seq and prev, and has every field", async () => {
  const { dir } = await write(newLog({ tenant: "acme" }), [event(), event({ a: 1 }, { session: "s", call_id: "c" })]);
  const [first, second] = linesOf(dir);
  expect(first).toMatch(/^\{"seq":0,"prev":"0{64}",/);
  expect(JSON.parse(second)).toEqual({
    ...event({ a: 1 }),
    seq: 1,
    prev: sha256(`\0${first}`),
    v: 1,
    ts: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/),
    event_id: expect.stringMatching(/^[0-9a-f-]{36}$/),
    tenant: "acme",
    session: "s",
    call_id: "c",
    ip: "",
    ua: "",
  });
});

test("any details come back as they were, one entry a line", async () => {
  const values = [...fc.sample(fc.jsonValue({ stringUnit: "binary" }), 200), "\ud800 \n \u2028 \0"];
  const { dir } = await write(
    newLog(),
    values.map((value) => event({ value })),
  );
  expect(entriesOf(dir).map((entry) => entry.details.value)).toEqual(JSON.parse(JSON.stringify(values)));
  expect(verifyLog({ dir })).toMatchObject({ ok: true, entries: values.length });
});

test("an entry of 30 MB is written and verified", async () => {
  const { dir } = await write(newLog(), [event(), event({ text: "é".repeat(15e6) }), event()]);
  expect(verifyLog({ dir })).toMatchObject({ ok: true, entries: 3 });
});

test("callers at once each get the seq of their own entry, and close waits for them", async () => {
  const where = newLog();
  const log = await openAuditLog(where);
  const pending = Array.from({ length: 500 }, (_, n) => log.append(event({ n })));
  await log.close();
  expect(await Promise.all(pending)).toEqual(entriesOf(where.dir).map((entry) => entry.details.n));
  expect(verifyLog(where)).toMatchObject({ ok: true, entries: 500, unsigned: 0 });
  await expect(log.append(event())).rejects.toThrow(`cannot append to the audit log ${where.dir}: it is closed`);
});

test("any interleaving of writers that append, rotate keys, close and reopen leaves one chain", async () => {
  const step = fc.tuple(fc.nat(2), fc.constantFrom("append", "append", "append", "reopen", "rotate"));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
      const where = newLog();
      const open = (writer) => openAuditLog({ ...where, segmentBytes: 500 + 700 * writer });
      const logs = await Promise.all([0, 1, 2].map(open));
      let next = 0;
      for (const [writer, action] of steps) {
        if (action === "append") expect(await logs[writer].append(event())).toBe(next++);
        if (action === "rotate") expect((await logs[writer].rotateKey("dev")).seq).toBe(next++);
        if (action === "reopen") logs[writer] = await logs[writer].close().then(() => open(writer));
      }
      await Promise.all(logs.map((log) => log.close()));
      expect(verifyLog(where)).toMatchObject({ ok: true, entries: next, unsigned: 0 });
    }),
    { numRuns: 40 },
  );
});

test("a full segment is followed by one named for its first entry", async () => {
  const { dir } = await write(newLog({ segmentBytes: 800 }), 7);
  expect(listSegments(dir)).toEqual(["0000000000000000.jsonl", "0000000000000003.jsonl", "0000000000000006.jsonl"]);
});

test("a checkpoint is signed while the log is open", async () => {
  const where = newLog({ checkpointMs: 5 });
  const log = await openAuditLog(where);
  await log.append(event());
  await vi.waitFor(() => expect(verifyLog(where)).toMatchObject({ entries: 1, unsigned: 0 }), 20_000);
  await log.close();
});

test("a busy log is signed without waiting for the clock", async () => {
  const where = newLog({ checkpointMs: 3_600_000 });
  const log = await openAuditLog(where);
  await Promise.all(Array.from({ length: 10_000 }, () => log.append(event())));
  await log.append(event());
  expect(verifyLog(where)).toMatchObject({ entries: 10_001, unsigned: 1 });
  await log.close();
});

test("a bad event is refused alone", async () => {
  const where = newLog();
  const log = await openAuditLog(where);
  const events = [event({ n: 1n }), event(null), event({}, { action: "audit.key.rotate" }), event()];
  const results = await Promise.allSettled(events.map((each) => log.append(each)));
  await log.close();
  expect(results.map((result) => result.reason?.message ?? result.value)).toEqual([
    expect.stringContaining("BigInt"),
    `cannot append to the audit log ${where.dir}: "details" is not an object`,
    expect.stringContaining("only the log itself records audit.key.rotate"),
    0,
  ]);
});

test("a bundle is stored once, and only under its own hash", async () => {
  const where = newLog();
  const log = await openAuditLog(where);
  const bytes = vi.fn(() => Buffer.from("policy"));
  await log.storeBundle(sha256("policy"), bytes);
  await log.storeBundle(sha256("policy"), bytes);
  expect(bytes).toHaveBeenCalledTimes(1);
  await expect(log.storeBundle(sha256("other"), bytes)).rejects.toThrow("but its SHA-256 is");
  await expect(log.storeBundle("../escape", bytes)).rejects.toThrow("is not a SHA-256 hash");
  await log.close();
  expect(readFileSync(join(where.dir, "bundles", `${sha256("policy")}.bundle`), "utf8")).toBe("policy");
});

test("only the owner can read anything, and the audit folder holds no private key", async () => {
  const { root, dir } = await write(newLog(), 1);
  for (const name of readdirSync(root, { recursive: true })) {
    const stats = statSync(join(root, name));
    expect([name, stats.mode & 0o777]).toEqual([name, stats.isDirectory() ? 0o700 : 0o600]);
  }
  expect(readdirSync(dir)).toEqual(["0000000000000000.jsonl", "checkpoint", "verifier.key"]);
});

test("writers exclude each other in a deep folder, and through a symlink", async () => {
  const { root, keyFile } = newLog();
  const dir = join(root, "d".repeat(200), "audit");
  mkdirSync(dir, { recursive: true });
  symlinkSync(dir, join(root, "link"));
  await Promise.all([write({ dir, keyFile }, 5), write({ dir: join(root, "link"), keyFile }, 5)]);
  expect(verifyLog({ dir })).toMatchObject({ ok: true, entries: 10 });
  expect(readdirSync(`${dir}.state/lock`)).toEqual([]);
  expect(existsSync(join(root, "link.state"))).toBe(false);
});

test("opening a long log reads almost none of it, unless its cache is gone", async () => {
  const where = await write(newLog({ segmentBytes: 1e6 }), Array(50).fill(event({ text: "x".repeat(1e5) })));
  const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync("/proc/thread-self/io", "utf8"))[1]);
  async function costOfOneEntry() {
    const before = bytesRead();
    await write(where, 1);
    return bytesRead() - before;
  }
  expect(await costOfOneEntry()).toBeLessThan(50_000);
  rmSync(`${where.dir}.state`, { recursive: true });
  expect(await costOfOneEntry()).toBeGreaterThan(5e6);
  expect(await costOfOneEntry()).toBeLessThan(50_000);
  expect(verifyLog(where)).toMatchObject({ ok: true, entries: 53 });
});
