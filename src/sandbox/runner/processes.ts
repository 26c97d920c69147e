import { readdirSync, readFileSync } from "node:fs";

const MAX_SWEEPS = 100;

function otherProcesses(): number[] {
  const pids = readdirSync("/proc").map(Number);
  return pids.filter((pid) => pid > 1 && pid !== process.pid);
}

/** Nothing if the process has ended. */
function tagOf(pid: number): number | undefined {
  try {
    if (/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "latin1"))) return undefined;
    return Number(/^Max file locks +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, "latin1"))?.[1]);
  } catch {
    return undefined;
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

/** Ends a call's processes, also those that left its group. A process can shed the tag: this is no boundary. */
export function sweep(leader: number, tag: number): void {
  kill(-leader);
  for (let round = 0; round < MAX_SWEEPS; round++) {
    const left = otherProcesses().filter((pid) => tagOf(pid) === tag);
    if (left.length === 0) return;
    left.forEach(kill);
  }
}

/** Whether anything runs but the runner and its waiting shell. */
export function hasStrays(spareTag: number | undefined): boolean {
  return otherProcesses().some((pid) => ![undefined, spareTag].includes(tagOf(pid)));
}
