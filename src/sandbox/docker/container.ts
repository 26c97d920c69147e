import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { ContainerCreateOptions, MountSettings } from "dockerode";
import type { Cover } from "../backend.js";
import { INSIDE, RUNNER_ARGUMENTS } from "../frames.js";
import { ownerPrefix } from "../owner.js";
import type { Scratch } from "../scratch.js";
import { grantOf, type SandboxSpec, sharedMemoryBytes } from "../spec.js";

export const LABEL = "gvagent.sandbox";

export interface ContainerSettings {
  image: string;
  runtime: string | undefined;
  user: string;
  /** How many the engine has. It refuses a limit above that. */
  cpus: number;
}

function bind(source: string, target: string, writable: boolean): MountSettings {
  return { Type: "bind", Source: source, Target: target, ReadOnly: !writable };
}

function mountsOf(spec: SandboxSpec, scratch: Scratch, covers: readonly Cover[]): MountSettings[] {
  const mounts = [
    ...spec.grants.map(({ path, writable }) => bind(path, path, writable)),
    ...covers.map(({ path, kind, source = path }) => bind(source, path, kind === "pin" || kind === "writable")),
    ...readdirSync(scratch.etc).map((name) => bind(join(scratch.etc, name), `/etc/${name}`, false)),
    bind(scratch.shared, INSIDE, false),
    ...Object.entries(scratch.programs).map(([name, path]) => bind(path, `${INSIDE}/${name}`, false)),
  ];
  return [...new Map(mounts.map((mount) => [mount.Target, mount])).values()];
}

export function containerOptions(
  spec: SandboxSpec,
  scratch: Scratch,
  covers: readonly Cover[],
  { image, runtime, user, cpus }: ContainerSettings,
): ContainerCreateOptions {
  const { limits, home, workspace } = spec;
  const [uid, gid] = user.split(":");
  const size = `rw,exec,nosuid,nodev,size=${limits.tmpBytes}`;
  const folders = {
    [workspace]: "ro,size=4096",
    [home]: `${size},mode=700,uid=${uid},gid=${gid}`,
    "/tmp": `${size},mode=1777`,
  };
  return {
    name: ownerPrefix() + randomUUID(),
    Image: image,
    Entrypoint: ["node"],
    Cmd: RUNNER_ARGUMENTS,
    User: user,
    Hostname: "sandbox",
    WorkingDir: "/",
    Labels: { [LABEL]: "" },
    Healthcheck: { Test: ["NONE"] },
    // The runner exits when its input closes, which it does however the gateway ends.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: {
      AutoRemove: true,
      Init: true,
      Runtime: runtime,
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      // Output is not redacted yet, and must not reach the engine's log.
      LogConfig: { Type: "none", Config: {} },
      Memory: limits.memoryBytes,
      MemorySwap: limits.memoryBytes,
      PidsLimit: limits.processes,
      NanoCpus: Math.round(Math.min(limits.cpus, cpus) * 1e9),
      ShmSize: sharedMemoryBytes(spec),
      Tmpfs: Object.fromEntries(Object.entries(folders).filter(([path]) => !grantOf(spec, path))),
      Mounts: mountsOf(spec, scratch, covers),
    },
  };
}
