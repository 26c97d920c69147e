import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isAbandoned, ownerPrefix } from "../owner.js";
import type { SandboxLimits } from "../spec.js";

const ROOT = "/sys/fs/cgroup";
const PERIOD = 100_000;
/**
 * Under version 2, a cgroup that hands out controllers cannot hold processes itself, so they wait in this child. What
 * is above a cgroup of this name counts as the gateway's own, so it must be a name that no operator picks.
 */
const OWN_LEAF = "gvagent.own-processes";

export interface Cgroups {
  /** A process joins by writing 0 to each. */
  joinFiles: string[];
  /** Each folder, and where the runner looks for its counters. */
  folders: { path: string; inside: string }[];
  remove(): Promise<void>;
}

interface Hierarchy {
  parent: string;
  inside: string;
  joinFile: string;
  /** A setting that ends in `?` is one that a kernel may lack. */
  settings: Record<string, string | number>;
  /** Undoes what was done to the parent, once no sandbox needs it. */
  release?(): void;
}

function attempt(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

function ownPath(controller: string): string | undefined {
  const lines = readFileSync("/proc/self/cgroup", "utf8").split("\n");
  return lines.map((line) => line.split(":")).find(([, names]) => names?.split(",").includes(controller))?.[2];
}

function version1({ memoryBytes, processes, cpus }: SandboxLimits): Hierarchy[] {
  const settings = {
    memory: { "memory.limit_in_bytes": memoryBytes, "memory.memsw.limit_in_bytes?": memoryBytes },
    pids: { "pids.max": processes },
    // A quota above the parent's is refused, and then the parent's holds.
    cpu: { "cpu.cfs_period_us?": PERIOD, "cpu.cfs_quota_us?": Math.round(cpus * PERIOD) },
  };
  return Object.entries(settings).map(([controller, values]) => {
    const [inside, own = ""] = [join(ROOT, controller), ownPath(controller)];
    // In a container the process's own cgroup is mounted as the root.
    const parent = existsSync(join(inside, own)) ? join(inside, own) : inside;
    return { parent, inside, joinFile: "tasks", settings: values };
  });
}

function members(cgroup: string): number[] {
  return readFileSync(join(cgroup, "cgroup.procs"), "utf8").split("\n").filter(Boolean).map(Number);
}

/** Whether a process is neither this one, nor one that it started, nor gone. One in another PID namespace is 0. */
function isForeign(pid: number): boolean {
  if (pid === process.pid) return false;
  let status = "";
  if (pid !== 0 && !attempt(() => (status = readFileSync(`/proc/${pid}/status`, "utf8")))) return false;
  return pid === 0 || isForeign(Number(/^PPid:\s+(\d+)/m.exec(status)?.[1] ?? 0));
}

function version2({ memoryBytes, processes, cpus }: SandboxLimits): Hierarchy[] {
  const own = join(ROOT, ownPath("") ?? "");
  const parent = basename(own) === OWN_LEAF ? dirname(own) : own;
  const leaf = join(parent, OWN_LEAF);
  const control = (change: string): boolean =>
    attempt(() => writeFileSync(join(parent, "cgroup.subtree_control"), change));
  const move = (pid: number, to: string): boolean => attempt(() => writeFileSync(join(to, "cgroup.procs"), `${pid}`));

  function release(): void {
    const children = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    // Any other process in the leaf may be a gateway that is about to make a sandbox.
    if (children.length !== 1 || members(leaf).join() !== `${process.pid}`) return;
    if (control("-memory -pids -cpu") && move(process.pid, parent)) rmdirSync(leaf);
  }

  const offered = readFileSync(join(parent, "cgroup.controllers"), "utf8").split(/\s/);
  if (!offered.includes("memory") || !offered.includes("pids"))
    throw new Error(`enable the memory and pids controllers: ${parent} lacks them`);
  // A cgroup that is shared with a shell or a service is theirs too, and is left exactly as it is.
  for (let tries = 0; !control("+memory +pids"); tries++) {
    const found = members(parent);
    if (tries === 3 || found.some(isForeign)) {
      release();
      throw new Error(`enable the memory and pids controllers: ${parent} holds other processes`);
    }
    mkdirSync(leaf, { recursive: true });
    for (const pid of found) move(pid, leaf);
  }
  // Alone, this one is accepted beside processes, and makes every child of the parent unusable.
  control("+cpu");
  const cpu = `${Math.round(cpus * PERIOD)} ${PERIOD}`;
  const settings = { "memory.max": memoryBytes, "memory.swap.max?": 0, "pids.max": processes, "cpu.max?": cpu };
  return [{ parent, inside: ROOT, joinFile: "cgroup.procs", settings, release }];
}

/** Makes a sandbox's cgroups under this process's own. Nothing where it has no right to. */
export function createCgroups(limits: SandboxLimits): Cgroups | undefined {
  const cgroups: Cgroups = { joinFiles: [], folders: [], remove };
  let hierarchies: Hierarchy[] = [];

  async function remove(): Promise<void> {
    // The kernel lets go of a cgroup a moment after its last process has ended.
    for (const { path } of cgroups.folders)
      for (let tries = 0; tries < 500 && !attempt(() => rmdirSync(path)); tries++) await delay(2);
    for (const { release } of hierarchies) if (release) attempt(release);
  }

  const made = attempt(() => {
    hierarchies = existsSync(join(ROOT, "cgroup.controllers")) ? version2(limits) : version1(limits);
    for (const { parent, inside, joinFile, settings } of hierarchies) {
      for (const name of readdirSync(parent).filter(isAbandoned)) attempt(() => rmdirSync(join(parent, name)));
      const path = mkdtempSync(join(parent, ownerPrefix()));
      cgroups.folders.push({ path, inside });
      cgroups.joinFiles.push(join(path, joinFile));
      for (const [name, value] of Object.entries(settings)) {
        const write = (): void => writeFileSync(join(path, name.replace("?", "")), String(value), { flag: "r+" });
        if (name.endsWith("?")) attempt(write);
        else write();
      }
    }
  });
  if (!made) void remove();
  return made ? cgroups : undefined;
}
