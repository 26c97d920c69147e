import { execFile } from "node:child_process";
import {
  closeSync,
  constants,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { hostEnvironment, hostGit } from "../host-programs.js";
import type { SandboxSpec } from "../spec.js";
import { statsIfThere } from "./covers.js";

/** What `git init`, `clone`, `remote` and `submodule` write. None of these can name a program. */
const INERT_SETTING =
  /^(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|autocrlf|eol|sparsecheckout(?:cone)?)\n|core\.worktree\n(?:\.\.\/)+[^.]*$|remote\..+\.(?:url|pushurl)\n(?!.*::)|remote\..+\.(?:fetch|promisor|partialclonefilter|tagopt|mirror)\n|branch\..+\.(?:remote|merge|rebase)\n|user\.(?:name|email)\n|init\.defaultbranch\n|(?:commit|tag)\.gpgsign\nfalse$|extensions\.(?:objectformat|refstorage|partialclone|worktreeconfig)\n|submodule\.(?:.+\.)?active\n|submodule\..+\.url\n(?!.*::))/;

/** Whether a protected path that a call created is only what git makes for a new repository or worktree. */
export async function isInert(spec: SandboxSpec, path: string): Promise<boolean> {
  const stats = statsIfThere(path);
  const name = basename(path);
  if (!stats || !path.includes("/.git/")) return !stats;
  if (stats.isDirectory()) return name === "hooks" && readdirSync(path).every((file) => file.endsWith(".sample"));
  if (!stats.isFile() || stats.size > 2 ** 20) return false;
  if (name === "commondir")
    return /\/worktrees\/[^/]+\/commondir$/.test(path) && readFileSync(path, "utf8") === "../..\n";
  if (name !== "config" && name !== "config.worktree") return false;
  const settings = await hostGit(spec, "/", ["config", "--file", path, "--no-includes", "--list", "-z"]);
  return settings?.every((setting) => INERT_SETTING.test(setting)) ?? false;
}

/** Moves a path out of the sandbox's reach, and returns where it now is. */
export async function setAside(spec: SandboxSpec, path: string): Promise<string> {
  mkdirSync(spec.setAsideDir, { recursive: true, mode: 0o700 });
  const target = join(mkdtempSync(join(spec.setAsideDir, `${new Date().toISOString().slice(0, 10)}-`)), basename(path));
  // A process in the sandbox may swap a folder for a link, so the move starts from a checked descriptor.
  const fd = openSync(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const cwd = `/proc/self/fd/${fd}`;
    if (readlinkSync(cwd) !== dirname(path)) throw new Error(`cannot set ${path} aside: its folder was moved`);
    await promisify(execFile)("mv", ["--", basename(path), target], { cwd, env: hostEnvironment(spec) });
    return target;
  } finally {
    closeSync(fd);
  }
}
