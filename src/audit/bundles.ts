import { existsSync } from "node:fs";
import { join } from "node:path";
import { BrokenLog } from "./errors.js";
import { readIfPresent, storeFile } from "./files.js";
import { sha256 } from "./merkle.js";

export const BUNDLES_FOLDER = "bundles";

/** Where a policy bundle is kept, relative to the audit folder. */
export function bundleFile(hash: string): string {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`${JSON.stringify(hash)} is not a SHA-256 hash in lower-case hex`);
  return `${BUNDLES_FOLDER}/${hash}.bundle`;
}

export function hasBundle(dir: string, hash: string): boolean {
  return existsSync(join(dir, bundleFile(hash)));
}

/** The stored bundle with this SHA-256. Throws `BrokenLog` if it is missing or was changed. */
export function readBundle(dir: string, hash: string): Buffer {
  const file = bundleFile(hash);
  const bytes = readIfPresent(join(dir, file));
  if (!bytes) throw new BrokenLog({ file }, "the policy bundle is missing");
  if (sha256(bytes) !== hash) throw new BrokenLog({ file }, "the file was changed: its SHA-256 is not its name");
  return bytes;
}

/** Needs the writers' lock. */
export function writeBundle(dir: string, hash: string, bytes: Uint8Array): void {
  const actual = sha256(bytes);
  if (actual !== hash) throw new Error(`the bundle was named ${hash}, but its SHA-256 is ${actual}`);
  storeFile(join(dir, bundleFile(hash)), bytes);
}
