import type { Socket } from "node:net";

export type Protection = "hidden" | "readonly" | "open";

/** A path whose protection differs from that of the folder that it is in. */
export interface Guard {
  /** The path that the policy matches. */
  name: string;
  /** Where that leads: the same, but for a symbolic link. */
  path: string;
  protection: Protection;
}

export interface SandboxLimits {
  memoryBytes: number;
  processes: number;
  cpus: number;
  /** Of /tmp, and of HOME. */
  tmpBytes: number;
  fileBytes: number;
}

export type LimitName = "time" | "memory" | "processes" | "file-size" | "tmp";

/** The only way out. */
export interface Egress {
  accept(socket: Socket): void;
  /** Ports of the sandbox's loopback that lead to the same port of the host's, through the proxy. */
  forwarded: number[];
  /** The roots to trust, where the proxy ends TLS. */
  roots?: string;
}

/** All that a sandbox is told of the policy. Every path is a real path of the host, and the same inside. */
export interface SandboxSpec {
  workspace: string;
  /** The symbolic links through which the workspace was named. A container cannot be given them. */
  links: readonly string[];
  /** A private folder inside, whatever the host has there. */
  home: string;
  /** Read-only parts of the host's system. A container has its image instead. */
  system: readonly string[];
  grants: readonly { path: string; writable: boolean }[];
  /** The trees in which `survey` finds guards. */
  guarded: readonly string[];
  survey(path: string, around: Protection, enter: (folder: string, protection: Protection) => void): Guard[];
  searchPath: readonly string[];
  environment: Record<string, string>;
  limits: SandboxLimits;
  egress: Egress;
  /** Where protected files that a call created are moved to. */
  setAsideDir: string;
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export function grantOf({ grants }: SandboxSpec, path: string): SandboxSpec["grants"][number] | undefined {
  return grants.findLast((grant) => isWithin(path, grant.path));
}

export function sharedMemoryBytes({ limits }: SandboxSpec): number {
  return Math.min(256 * 2 ** 20, limits.tmpBytes);
}
