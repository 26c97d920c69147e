import type { Readable, Writable } from "node:stream";
import type { Scratch } from "./scratch.js";
import type { SandboxSpec } from "./spec.js";

/** One mount that protects a path. */
export interface Cover {
  path: string;
  /** `mask` shows `source` in its place, and `pin` only keeps a folder from being renamed. */
  kind: "mask" | "readonly" | "writable" | "pin";
  source?: string;
  /** Changes when the host puts another file at the path, which takes the mount away. */
  identity: string;
}

/** A started sandbox, with the runner in it. */
export interface Instance {
  input: Writable;
  output: Readable;
  /** Whether the kernel holds the memory, process and CPU limits for the sandbox as a whole. */
  cgroups: boolean;
  /** PATH, and whatever else its programs expect. */
  environment: Record<string, string>;
  /** Puts these covers in force. False if that takes a new instance. */
  cover(covers: readonly Cover[]): Promise<boolean>;
  /** Resolves, once nothing in it runs, with what it wrote to its error stream. */
  ended: Promise<string>;
  kill(): void;
}

/**
 * The port that bubblewrap and Docker implement. `covers` gives the first set, outermost first: an adapter that can
 * add mounts later need not wait for it, since `cover` is called before anything runs.
 */
export type Backend = (spec: SandboxSpec, scratch: Scratch, covers: () => Promise<Cover[]>) => Promise<Instance>;
