import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { INSIDE, RUNNER_ARGUMENTS } from "../frames.js";
import type { Scratch } from "../scratch.js";
import { grantOf, isWithin, type SandboxSpec, sharedMemoryBytes } from "../spec.js";
import type { Cgroups } from "./cgroup.js";
import { PINS_INSIDE, pinsFolder } from "./mounts.js";

const [SECCOMP_FD, INFO_FD] = [3, 4];
/** Node's channel, over which the runner passes its listening socket out. */
export const CHANNEL_FD = 5;

/** The host's root can write these without any capability. */
const KERNEL_SETTINGS = ["sys", "sysrq-trigger", "fs", "acpi", "scsi", "asound"];

/** This Node, which the runner needs, and the folders of its libraries. It finds those relative to its own path. */
function nodeFiles(): string[] {
  const libraries = readFileSync("/proc/self/maps", "utf8").match(/\/.*\/lib\w*(?=\/[^/\n]+\.so[.\d]*$)/gm) ?? [];
  return [process.execPath, ...new Set(libraries)];
}

/** The last word of each is the path inside. */
function layout(spec: SandboxSpec, scratch: Scratch): string[][] {
  const { system, grants, home, workspace, limits } = spec;
  const tmpfs = (path: string, bytes: number): string[] => ["--size", String(bytes), "--tmpfs", path];
  const isGranted = (path: string): boolean => Boolean(grantOf(spec, path));
  const inSystem = (path: string): boolean => system.some((each) => isWithin(path, each));
  const base = [...system, ...nodeFiles().filter((path) => !inSystem(path))].filter((path) => !isGranted(path));
  const mounts = [
    ...[...new Set(["/tmp", home])].filter((path) => !isGranted(path)).map((path) => tmpfs(path, limits.tmpBytes)),
    ...base.map((path) =>
      /^\/\w+$/.test(path) && lstatSync(path).isSymbolicLink()
        ? ["--symlink", readlinkSync(path), path]
        : ["--ro-bind-try", path, path],
    ),
    ...[...new Set(spec.links)]
      .filter((link) => !isGranted(link) && !inSystem(link) && link !== "/tmp")
      .map((link) => ["--symlink", readlinkSync(link), link]),
    ...(isGranted(workspace) ? [] : [tmpfs(workspace, 4096)]),
    ...grants.map(({ path, writable }) => [writable ? "--bind" : "--ro-bind", path, path]),
    ...readdirSync(scratch.etc).map((name) => ["--ro-bind", join(scratch.etc, name), `/etc/${name}`]),
  ];
  mounts.sort((a, b) => (a.at(-1)?.length ?? 0) - (b.at(-1)?.length ?? 0));
  return [
    ...mounts,
    ...(isGranted(workspace) ? [] : [["--remount-ro", workspace]]),
    ["--proc", "/proc", "--dev", "/dev", ...tmpfs("/dev/shm", sharedMemoryBytes(spec))],
    ...KERNEL_SETTINGS.map((name) => ["--ro-bind-try", `/proc/${name}`, `/proc/${name}`]),
  ];
}

export function bubblewrapArguments(spec: SandboxSpec, scratch: Scratch, cgroups: Cgroups | undefined): string[] {
  return [
    ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.()), "--hostname", "sandbox"],
    ["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--clearenv"],
    ["--setenv", "NODE_CHANNEL_FD", String(CHANNEL_FD)],
    ["--seccomp", String(SECCOMP_FD), "--info-fd", String(INFO_FD)],
    ...layout(spec, scratch),
    ...(cgroups?.folders ?? []).map(({ path, inside }) => ["--ro-bind", path, inside]),
    ["--ro-bind", scratch.shared, INSIDE],
    ...Object.entries(scratch.programs).map(([name, path]) => ["--ro-bind", path, `${INSIDE}/${name}`]),
    // What is mounted under the pins must be in the sandbox's namespace, and out of its sight.
    ["--ro-bind", pinsFolder(scratch), PINS_INSIDE, "--tmpfs", PINS_INSIDE, "--remount-ro", PINS_INSIDE],
    ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"],
    ["--", process.execPath, ...RUNNER_ARGUMENTS],
  ].flat();
}
