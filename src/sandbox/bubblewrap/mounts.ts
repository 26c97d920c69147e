import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Cover } from "../backend.js";
import { identityOf } from "../guards/covers.js";
import type { Scratch } from "../scratch.js";

export const PINS_INSIDE = "/run/gvagent-pins";
const O_PATH = 0o10000000;
const BATCH = 200;
const ATTEMPTS = 3;

export function pinsFolder({ root }: Scratch): string {
  return join(root, "pins");
}

export interface MounterOptions {
  scratch: Scratch;
  /** The process whose mount namespace is the parent of the sandbox's. */
  holder: number;
  /** A process inside. */
  inner: number;
  env: Record<string, string>;
}

/** By mount point: the source within its filesystem and the options of the topmost mount. */
function mountsOf(pid: number): Map<string, { root: string; options: string }> {
  const lines = fs.readFileSync(`/proc/${pid}/mountinfo`, "utf8").split("\n");
  const decode = (field: string): string =>
    field.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return new Map(
    lines.map((line) => {
      const [, , , root = "", point = "", options = ""] = line.split(" ");
      return [decode(point), { root, options }];
    }),
  );
}

/**
 * Adds mounts to a live sandbox. They are made in the holder's namespace, from which they propagate. Each target is
 * an open descriptor, so a path that a command swaps for a link meanwhile cannot lead a mount elsewhere.
 */
export function createMounter({
  scratch,
  holder,
  inner,
  env,
}: MounterOptions): (covers: readonly Cover[]) => Promise<void> {
  const stage = fs.mkdtempSync(join(scratch.root, "stage-"));
  const pinned = new Set<string>();
  let count = 0;

  function place(folder: string, isFolder: boolean): string {
    const path = join(folder, String(count++));
    if (isFolder) fs.mkdirSync(path, { recursive: true });
    else fs.writeFileSync(path, "");
    return path;
  }

  /** A remount does not propagate, so a mount gets its flags in the private stage and is bound from there. */
  function linesFor({ kind, source }: Cover, target: string, stats: fs.Stats): string[] {
    const staged = place(stage, stats.isDirectory());
    const readonly = stats.isCharacterDevice() ? ",ro,nosuid,noexec" : ",ro,nosuid,nodev";
    const flags = { mask: ",ro,nosuid,nodev,noexec", readonly, writable: "", pin: "" }[kind];
    const first = `${source ?? target} ${staged} none rbind${flags},rprivate`;
    if (kind !== "pin") return [first, `${staged} ${target} none rbind`];
    // A folder that is a mount point anywhere in a namespace cannot be renamed there. A mount at its own path would
    // also stop files from being renamed into it.
    const pin = place(pinsFolder(scratch), true);
    return [first, `${staged} ${pin} none rbind`, `${scratch.masks}/folder ${pin} none bind`];
  }

  function open({ path }: Cover): number | undefined {
    let fd: number | undefined;
    try {
      fd = fs.openSync(`/proc/${holder}/root${path}`, O_PATH | fs.constants.O_NOFOLLOW);
      if (fs.readlinkSync(`/proc/self/fd/${fd}`) === path && !fs.fstatSync(fd).isSymbolicLink()) return fd;
    } catch (error) {
      if (!/^(?:ENOENT|ENOTDIR|ELOOP)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
    if (fd !== undefined) fs.closeSync(fd);
    return undefined;
  }

  async function mount(batch: readonly Cover[]): Promise<string> {
    const targets: { cover: Cover; fd: number }[] = [];
    try {
      for (const cover of batch) {
        const fd = open(cover);
        if (fd !== undefined) targets.push({ cover, fd });
      }
      const lines = targets.flatMap(({ cover, fd }, i) => linesFor(cover, `/proc/self/fd/${i + 3}`, fs.fstatSync(fd)));
      const table = join(stage, "fstab");
      fs.writeFileSync(table, `${lines.join("\n")}\n`);
      const enter = ["--target", String(holder), "--user", "--mount", "--preserve-credentials"];
      const child = spawn("nsenter", [...enter, "mount", "--no-mtab", "--no-canonicalize", "--all", "--fstab", table], {
        env: { ...env, LIBMOUNT_FORCE_MOUNT2: "always" },
        stdio: ["ignore", "ignore", "pipe", ...targets.map(({ fd }) => fd)],
      });
      const [said, [code]] = await Promise.all([child.stderr ? text(child.stderr) : "", once(child, "exit")]);
      if (code === 0) for (const { cover } of targets) if (cover.kind === "pin") pinned.add(cover.identity);
      return said;
    } finally {
      for (const { fd } of targets) fs.closeSync(fd);
    }
  }

  /** Asks the kernel, since the host takes a mount away whenever it replaces the file. */
  function lacking(covers: readonly Cover[]): Cover[] {
    const mounts = mountsOf(inner);
    return covers.filter(({ path, kind, identity }) => {
      const { root = "", options = "" } = mounts.get(path) ?? {};
      const isMask = root.includes(scratch.masks.slice(scratch.root.lastIndexOf("/")));
      const inForce = {
        pin: pinned.has(identity),
        mask: isMask,
        readonly: options.startsWith("ro"),
        writable: options,
      };
      // For a file that has changed since, another set of covers is on its way.
      const now = inForce[kind] ? undefined : fs.lstatSync(path, { throwIfNoEntry: false });
      return now && identityOf(now) === identity;
    });
  }

  return async (covers) => {
    let said = "";
    for (let attempt = 0, left = lacking(covers); left.length > 0; attempt++, left = lacking(covers)) {
      if (attempt === ATTEMPTS) throw new Error(`cannot protect ${left[0]?.path}: ${said.trim()}`);
      // Pins copy what is mounted below them, so they go first; a folder's own mount carries its contents' along.
      const ordered = [
        ...left.filter(({ kind }) => kind === "pin"),
        ...left.filter(({ kind }) => kind !== "pin").reverse(),
      ];
      for (let i = 0; i < ordered.length; i += BATCH) said = await mount(ordered.slice(i, i + BATCH));
    }
  };
}
