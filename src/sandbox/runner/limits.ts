import { existsSync, openSync, readSync, statfsSync } from "node:fs";
import { constants } from "node:os";
import type { LimitName } from "../spec.js";

const COUNTERS: readonly (readonly [LimitName, string, RegExp])[] = [
  ["memory", "memory.events", /^oom_kill (\d+)/m],
  ["memory", "memory/memory.oom_control", /^oom_kill (\d+)/m],
  ["processes", "pids.events", /^max (\d+)/m],
  ["processes", "pids/pids.events", /^max (\d+)/m],
];

/** Returns a function that tells, after a call, which limit was hit since it was last asked. */
export function watchLimits(privateFolders: readonly string[]): (exitCode: number) => LimitName | undefined {
  const buffer = Buffer.alloc(512);
  const counters = COUNTERS.filter(([, file]) => existsSync(`/sys/fs/cgroup/${file}`)).map(([name, file, line]) => {
    const fd = openSync(`/sys/fs/cgroup/${file}`, "r");
    const read = (): string | undefined =>
      line.exec(buffer.toString("latin1", 0, readSync(fd, buffer, 0, 512, 0)))?.[1];
    return { name, read, last: read() };
  });
  return (exitCode) => {
    let hit: LimitName | undefined;
    for (const counter of counters) {
      const before = counter.last;
      counter.last = counter.read();
      if (counter.last !== before) hit ??= counter.name;
    }
    if (hit || exitCode === 0) return hit;
    if (exitCode === 128 + constants.signals.SIGXFSZ) return "file-size";
    return privateFolders.some((folder) => statfsSync(folder).bavail === 0) ? "tmp" : undefined;
  };
}
