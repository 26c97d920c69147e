import { existsSync, readlinkSync } from "node:fs";

const OWNED = /^gvagent-(\d+)-(\d+)-/;

function pidNamespace(): string {
  return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
}

/** The start of the name of whatever this process must clear away, so that another can if it is killed. */
export function ownerPrefix(): string {
  return `gvagent-${pidNamespace()}-${process.pid}-`;
}

/** Whether a name belongs to a gateway that is surely gone. One in another PID namespace cannot be seen, and stays. */
export function isAbandoned(name: string): boolean {
  const [, namespace, pid] = OWNED.exec(name) ?? [];
  return namespace === pidNamespace() && !existsSync(`/proc/${pid}`);
}
