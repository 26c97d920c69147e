import { existsSync } from "node:fs";
import { join } from "node:path";
import { storeFile } from "./files.js";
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

/** Needs the writers' lock. */
export function writeBundle(dir: string, hash: string, bytes: Uint8Array): void {
  const actual = sha256(bytes);
  if (actual !== hash) throw new Error(`the bundle was named ${hash}, but its SHA-256 is ${actual}`);
  storeFile(join(dir, bundleFile(hash)), bytes);
}
