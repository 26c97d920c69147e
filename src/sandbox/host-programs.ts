import { execFile } from "node:child_process";
import { grantOf, type SandboxSpec } from "./spec.js";

export const STANDARD_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** The environment of programs that run outside the sandbox. No folder that a call can write is on their PATH. */
export function hostEnvironment(spec: SandboxSpec): Record<string, string> {
  const folders = [...spec.searchPath, ...STANDARD_PATH].filter((folder) => !grantOf(spec, folder)?.writable);
  return { PATH: folders.join(":"), HOME: spec.home };
}

/** What the host's git prints, split at NULs. Nothing if it is not installed, or fails. */
export function hostGit(spec: SandboxSpec, cwd: string, args: readonly string[]): Promise<string[] | undefined> {
  // A repository's own settings must not start a program here, as a monitor or to fetch a missing object.
  const safe = ["-c", "core.fsmonitor=false", "-c", "safe.directory=*"];
  const env = { ...hostEnvironment(spec), GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
  const options = { cwd, env, maxBuffer: 2 ** 29, timeout: 30_000 };
  return new Promise((resolve) => {
    execFile("git", [...safe, ...args], options, (error, stdout) =>
      resolve(error ? undefined : stdout.split("\0").slice(0, -1)),
    );
  });
}
