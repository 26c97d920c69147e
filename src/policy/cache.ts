import { hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Bundle, unpackBundle } from "./bundle.js";
import { defaultPolicyFile, type PolicySource, shippedFile } from "./source.js";

const KEPT_BUNDLES = 32;

/** A bundle depends on this installation's code and files as well as on the policy's. */
function keyOf({ files }: PolicySource): string {
  const own = [new URL(import.meta.url), shippedFile("guardrails.wasm"), defaultPolicyFile()];
  return hash("sha256", JSON.stringify([import.meta.url, own.map((file) => statSync(file).ctimeMs), files]));
}

function keep(dir: string, file: string, bytes: Uint8Array): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const partial = `${file}.${randomUUID()}`;
  writeFileSync(partial, bytes, { flush: true });
  renameSync(partial, file);
  const age = (name: string): number => statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const newestFirst = readdirSync(dir).sort((a, b) => age(b) - age(a));
  for (const name of newestFirst.slice(KEPT_BUNDLES)) rmSync(join(dir, name), { force: true });
}

/** The bundle of a source: from the cache, or built and then kept there. */
export async function bundleOf(source: PolicySource, name: string, cacheDir?: string): Promise<Bundle> {
  if (source.bundle) return unpackBundle(source.bundle, name);
  const file = cacheDir && join(cacheDir, `${keyOf(source)}.bundle`);
  if (file && existsSync(file)) return unpackBundle(readFileSync(file), file);
  const { buildBundle } = await import("./build.js");
  const bundle = unpackBundle(await buildBundle(source), name);
  // Only what takes a compiler is worth making a data folder for. A cache that cannot be written costs only time.
  try {
    if (file && (bundle.rules || existsSync(dirname(cacheDir)))) keep(cacheDir, file, bundle.bytes);
  } catch {}
  return bundle;
}
