import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { objectUrl, openS3Folder } from "../../src/audit/s3.js";
import { segmentName } from "../../src/audit/segments.js";
import { verifyLog } from "../../src/audit/verify.js";
import { gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { writeSession } from "./samples.js";
import { startSeaweed } from "./seaweed.js";
import {
  editLines,
  FIRST_SEGMENT,
  filesIn,
  keep,
  newLog,
  relink,
  rotate,
  signAgain,
  signerOf,
  write,
} from "./support.js";

let server: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  server = await startSeaweed();
});
afterAll(() => server?.stop());

const archive = (url, { dir }, env = {}) =>
  gvagent(["audit", "archive", `s3://${url}`, dir, "--json"], { env: { ...server.env, ...env } });
const failed = (status, message) => ({ status, stdout: "", stderr: expect.stringContaining(message) });

async function download(prefix) {
  const listing = await (await server.request(`?list-type=2&prefix=${encodeURIComponent(`${prefix}/`)}`)).text();
  const files = {};
  for (const [, key] of listing.matchAll(/<Key>(.*?)<\/Key>/g)) {
    const response = await server.request(`/${key.split("/").map(encodeURIComponent).join("/")}`);
    files[key.slice(prefix.length + 1)] = await response.text();
  }
  return files;
}

test("a downloaded archive is the audit folder, with every checkpoint that was archived", async () => {
  const prefix = "logs/café #1+2";
  const where = await writeSession(newLog({ segmentBytes: 3000 }));
  const kept = keep(where.dir);
  expect(archive(`audit/${prefix}/`, where)).toMatchObject({ status: 0, stderr: "" });
  await write(await rotate(where), 1);
  expect(archive(`audit/${prefix}`, where)).toMatchObject({ status: 0, stderr: "" });
  const files = await download(prefix);
  expect(files).toEqual({
    ...filesIn(where.dir),
    "checkpoints/0000000000000010": kept.since.signed,
    "checkpoints/0000000000000012": keep(where.dir).since.signed,
  });
  expect(verifyLog({ dir: tempFolder(files), ...kept })).toMatchObject({ ok: true, entries: 12, unsigned: 0 });
});

test("only what is signed and is not there yet goes up", async () => {
  const where = await write(newLog({ segmentBytes: 800 }), 4);
  const { since } = keep(where.dir);
  const uploads = () => JSON.parse(archive("audit/growing", where).stdout);
  expect(uploads().uploaded).toHaveLength(5);
  writeFileSync(join((await write(where, 1)).dir, "checkpoint"), since.signed);
  appendFileSync(join(where.dir, segmentName(3)), "{");
  expect(uploads()).toEqual({ entries: 4, uploaded: [] });
  await write(where, 0);
  await server.request(`/growing/${FIRST_SEGMENT}`, { method: "DELETE" });
  const last = [FIRST_SEGMENT, segmentName(3), "checkpoints/0000000000000006", "checkpoint"];
  expect(uploads()).toEqual({ entries: 6, uploaded: [expect.stringMatching(/^torn\//), ...last] });
});

test("a log that does not continue the archive is refused, and the archive stays as it was", async () => {
  const where = await write(newLog(), 4);
  archive("audit/witness", where);
  const before = await download("witness");
  expect(archive("audit/witness", await write(newLog(), 5))).toEqual(failed(1, "this is another log"));
  editLines(where.dir, (lines) => lines.pop());
  expect(archive("audit/witness", where)).toEqual(failed(1, "was cut short"));
  signAgain(where.dir, signerOf(where));
  expect(archive("audit/witness", where)).toEqual(failed(1, "was rolled back"));
  editLines(where.dir, (lines) => [lines.push(...lines), relink(lines)]);
  signAgain(where.dir, signerOf(where));
  expect(archive("audit/witness", where)).toEqual(failed(1, "was rewritten"));
  expect(await download("witness")).toEqual(before);
  await server.request("/witness/checkpoint", { method: "DELETE" });
  expect(archive("audit/witness", where)).toEqual(failed(1, "does not continue the file"));
});

test("an upload fails if another came first", async () => {
  const {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
  } = server.env;
  const folder = openS3Folder({ url: "s3://audit/race", endpoint, region: "us-east-1", accessKeyId, secretAccessKey });
  await folder.put("file", Buffer.from("1"), undefined);
  const first = await folder.find("file", "HEAD");
  await folder.put("file", Buffer.from("12"), first);
  for (const stale of [undefined, first])
    await expect(folder.put("file", Buffer.from("x"), stale)).rejects.toThrow("HTTP 412");
  expect(await download("race")).toEqual({ file: "12" });
});

test("a failure names its cause", async () => {
  const where = await write(newLog(), 1);
  expect(archive("audit/x", where, { AWS_SECRET_ACCESS_KEY: "wrong" })).toEqual(failed(2, "SignatureDoesNotMatch"));
  expect(archive("audit/x", where, { AWS_SECRET_ACCESS_KEY: "" })).toEqual(failed(2, "needs AWS_ACCESS_KEY_ID"));
  expect(archive("audit/../x", where)).toEqual(failed(2, "not of the form s3://BUCKET/PREFIX"));
});

test("without an endpoint the address is that of AWS", () => {
  const urls = ["s3://logs/a", "s3://my.logs"].map((url) => objectUrl({ url, region: "eu-west-1" }, "checkpoint"));
  expect(urls).toEqual([
    "https://logs.s3.eu-west-1.amazonaws.com/a/checkpoint",
    "https://s3.eu-west-1.amazonaws.com/my.logs/checkpoint",
  ]);
});
