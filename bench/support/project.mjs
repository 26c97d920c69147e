import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A new folder with these files. run.mjs removes it, with all of TMPDIR. */
export function tempFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "f-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Imports a file of src/ that the package does not export. */
export async function importSource(path) {
  const { build } = await import("esbuild");
  const outfile = join(tempFolder(), "module.mjs");
  const js =
    'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';
  const entryPoints = [inProject(`src/${path}`)];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    banner: { js },
  });
  return import(pathToFileURL(outfile).href);
}
