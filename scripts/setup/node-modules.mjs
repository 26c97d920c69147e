import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "./programs.mjs";

function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {};
}

/** The first locked package that is not installed at its version. npm lists what it installed when it has finished. */
export function stalePackage(project) {
  const installed = packagesIn(join(project, "node_modules/.package-lock.json"));
  return Object.entries(packagesIn(join(project, "package-lock.json"))).find(([path, { version, optional }]) =>
    installed[path] ? installed[path].version !== version : path !== "" && !optional,
  )?.[0];
}

export function ensureNodeModules(project) {
  const stale = stalePackage(project);
  if (stale === undefined) return;
  const folder = join(project, "node_modules");
  // `npm ci` would empty the folder that the link points to, which belongs to another checkout.
  if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error(
      `${stale} does not match package-lock.json, and node_modules is a link to ${readlinkSync(folder)}. ` +
        "Run `npm ci` beside that folder, or remove the link.",
    );
  }
  run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund"], { cwd: project });
}
