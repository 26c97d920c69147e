import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The ignored folder for tools that are not system packages, and for what is costly to make. */
export const TOOLS = fileURLToPath(new URL("../../.tools", import.meta.url));

/** PATH with .tools/bin first. Daemons live in sbin, which an ordinary user's PATH leaves out. */
export function toolsPath() {
  const folders = [join(TOOLS, "bin"), ...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", "/sbin"];
  return [...new Set(folders.filter(Boolean))].join(delimiter);
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name) {
  return toolsPath()
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function isPresent({ program, version }) {
  const path = findProgram(program);
  if (path === undefined || version === undefined) return path !== undefined;
  return (spawnSync(path, ["version"], { encoding: "utf8" }).stdout ?? "").split(/\s+/).includes(version);
}

/** Shows a command and runs it to its end. Its output goes to stderr, so that stdout stays the caller's own. */
export function run([program, ...args], options = {}) {
  const text = [program, ...args].join(" ");
  console.error(`setup: ${text}`);
  const { error, status, signal } = spawnSync(program, args, { stdio: ["inherit", 2, 2], ...options });
  if (status !== 0) throw new Error(`\`${text}\` failed: ${error?.message ?? signal ?? `exit code ${status}`}`);
}
