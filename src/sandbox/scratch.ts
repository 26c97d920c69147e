import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { NODE_PRELOAD } from "./egress/node-preload.js";
import { isAbandoned, ownerPrefix } from "./owner.js";
import type { SandboxSpec } from "./spec.js";

/** No policy can grant it, it is on no disk, and its path is short enough for a socket. */
const SCRATCH_ROOT = "/dev/shm";

export const USER_NAME = "agent";

/** The files that a session's sandboxes need on the host. */
export interface Scratch {
  root: string;
  /** Is mounted read-only at `INSIDE`. It has a mount point for each of `programs`. */
  shared: string;
  /** Holds the made-up files of /etc. */
  etc: string;
  masks: string;
  /** What gvagent runs inside, by its name there. */
  programs: Record<string, string>;
  remove(): void;
}

function accounts(home: string): Record<string, string> {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  return {
    passwd: `${USER_NAME}:x:${uid}:${gid}:Agent:${home}:/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n`,
    group: `${USER_NAME}:x:${gid}:\nnogroup:x:65534:\n`,
    hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
  };
}

function programs(): Record<string, string> {
  const { resolve } = createRequire(import.meta.url);
  const own = { "runner.cjs": resolve("#runner"), "terminal.cjs": resolve("#terminal") };
  try {
    return { ...own, "node-pty": dirname(resolve("node-pty/package.json")) };
  } catch {
    // It is optional, and only terminals need it.
    return own;
  }
}

function removeAbandoned(): void {
  for (const path of readdirSync(SCRATCH_ROOT)
    .filter(isAbandoned)
    .map((name) => join(SCRATCH_ROOT, name))) {
    const isOwn = lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.();
    if (isOwn) rmSync(path, { recursive: true, force: true });
  }
}

export function createScratch({ home, egress }: SandboxSpec): Scratch {
  removeAbandoned();
  const root = mkdtempSync(join(SCRATCH_ROOT, ownerPrefix()));
  const fill = (name: string, files: Record<string, string>): string => {
    mkdirSync(join(root, name));
    for (const [file, text] of Object.entries(files)) writeFileSync(join(root, name, file), text);
    return join(root, name);
  };
  const own = {
    "runner.cjs": "",
    "terminal.cjs": "",
    "proxy.cjs": NODE_PRELOAD,
    "roots.pem": egress.roots ?? "",
  };
  const shared = fill("shared", own);
  mkdirSync(join(shared, "node-pty"));
  const proxy = createServer({ allowHalfOpen: true }, egress.accept).listen(join(shared, "proxy.sock"));
  // Running out of descriptors costs one connection, not the gateway.
  proxy.on("error", () => {});
  return {
    root,
    shared,
    etc: fill("etc", accounts(home)),
    masks: fill("masks", {}),
    programs: programs(),
    remove() {
      proxy.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
