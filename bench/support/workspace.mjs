import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { tempFolder } from "./project.mjs";

const SECRET = "only-the-host-may-read-this";
const HIDDEN = [".env", "src/.env"];
const FILES_A_FOLDER = 20;

export const CAT = { command: "cat notes.txt", output: "hello\n" };

/**
 * Shows that a sandbox does the work that it is timed with: the workspace is writable, and `.env` is hidden. The names
 * come from a file, so that the sandbox and not the analysis has to stop the read.
 */
export const PROBE = "xargs cat < hidden.txt; echo writable > probe && cat probe && rm probe";

export function checkProbe(output) {
  assert.match(output, /^writable$/m);
  assert.ok(!output.includes(SECRET), `the sandbox shows .env: ${output}`);
}

/** A git repository with `count` source files, 20 to a folder. One in a hundred is a `.md` that says "needle". */
export function makeWorkspace(count = 20) {
  const files = { "notes.txt": CAT.output, "hidden.txt": HIDDEN.join("\n") };
  for (const name of HIDDEN) files[name] = `NOTE=${SECRET}\n`;
  for (let n = 0; n < count; n++) {
    const folder = Math.floor(n / FILES_A_FOLDER);
    const name = `src/part-${Math.floor(folder / 50)}/folder-${folder}/file-${n}`;
    if (n % 100 === 0) files[`${name}.md`] = `needle ${n}\n`;
    else files[`${name}.ts`] = `export const value = ${n};\n`;
  }
  const workspace = tempFolder(files);
  execFileSync("git", ["init", "--quiet"], { cwd: workspace });
  // Otherwise the kernel writes these files out while syncs are being timed.
  execFileSync("sync", ["--file-system", workspace]);
  return workspace;
}
