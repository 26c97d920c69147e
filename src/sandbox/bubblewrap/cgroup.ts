import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isAbandoned, ownerPrefix } from "../owner.js";
import type { SandboxLimits } from "../spec.js";

const ROOT = "/sys/fs/cgroup";
const PERIOD = 100_000;
/** Under version 2, a cgroup that hands out controllers cannot hold processes itself. */
const OWN_LEAF = "gvagent";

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

function version2({ memoryBytes, processes, cpus }: SandboxLimits): Hierarchy[] {
  const parent = join(ROOT, ownPath("") ?? "").replace(new RegExp(`/${OWN_LEAF}$`), "");
  const enable = (names: string): boolean =>
    attempt(() => writeFileSync(join(parent, "cgroup.subtree_control"), names));
  if (!enable("+memory +pids") && readFileSync(join(parent, "cgroup.procs"), "utf8") === `${process.pid}\n`) {
    mkdirSync(join(parent, OWN_LEAF), { recursive: true });
    writeFileSync(join(parent, OWN_LEAF, "cgroup.procs"), "0");
    enable("+memory +pids");
  }
  enable("+cpu");
  const cpu = `${Math.round(cpus * PERIOD)} ${PERIOD}`;
  const settings = { "memory.max": memoryBytes, "memory.swap.max?": 0, "pids.max": processes, "cpu.max?": cpu };
  return [{ parent, inside: ROOT, joinFile: "cgroup.procs", settings }];
}

/** Makes a sandbox's cgroups under this process's own. Nothing where it has no right to. */
export function createCgroups(limits: SandboxLimits): Cgroups | undefined {
  const cgroups: Cgroups = { joinFiles: [], folders: [], remove };

  async function remove(): Promise<void> {
    // The kernel lets go of a cgroup a moment after its last process has ended.
    for (const { path } of cgroups.folders)
      for (let tries = 0; tries < 500 && !attempt(() => rmdirSync(path)); tries++) await delay(2);
  }

  const made = attempt(() => {
    const hierarchies = existsSync(join(ROOT, "cgroup.controllers")) ? version2(limits) : version1(limits);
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
