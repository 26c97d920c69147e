import { cpSync, lstatSync, mkdirSync, type Stats, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Cover } from "../backend.js";
import type { Scratch } from "../scratch.js";
import { type Guard, grantOf, type SandboxSpec } from "../spec.js";
import { createGitView } from "./git-view.js";

/** A comment in the formats that secrets come in, so that a program which loads it finds it empty. */
const NOTICE = "# Hidden by gvagent: the policy denies this file.\n";
const FOLDER_NOTICE = "HIDDEN-BY-GVAGENT";
const KINDS = { hidden: "mask", readonly: "readonly", open: "writable" } as const;

export function statsIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export function identityOf({ dev, ino, birthtimeMs }: Stats): string {
  return `${dev}:${ino}:${birthtimeMs}`;
}

/** Git takes a change of size or mode for a change of content, so a tracked file's mask has the file's. */
function writeLookalike(mask: string, original: string): void {
  const stats = statsIfThere(original);
  if (!stats?.isFile()) return;
  mkdirSync(dirname(mask), { recursive: true });
  writeFileSync(mask, NOTICE.padEnd(Math.min(stats.size, 65536), "\n"), { mode: stats.mode & 0o100 ? 0o755 : 0o644 });
  truncateSync(mask, stats.size);
}

/** Returns a function that turns guards into mounts, outermost first, and makes the masks that they need. */
export function createCoverer(spec: SandboxSpec, scratch: Scratch): (guards: readonly Guard[]) => Promise<Cover[]> {
  const git = createGitView(spec, scratch.shared);
  const [plainFile, plainFolder] = [join(scratch.masks, "file"), join(scratch.masks, "folder")];
  const masks = new Map<string, string>();
  let told: string | undefined;
  writeFileSync(plainFile, NOTICE);
  mkdirSync(plainFolder);
  writeFileSync(join(plainFolder, FOLDER_NOTICE), NOTICE);

  function makeMask(path: string, isFolder: boolean, tracked: readonly string[] = []): string {
    if (tracked.length === 0) return isFolder ? plainFolder : plainFile;
    const mask = join(scratch.masks, String(masks.size));
    if (isFolder) cpSync(plainFolder, mask, { recursive: true });
    for (const file of tracked) writeLookalike(mask + file.slice(path.length), file);
    return statsIfThere(mask) ? mask : plainFile;
  }

  return async (guards) => {
    const covers = new Map<string, Cover & { isFolder: boolean }>();
    const add = (path: string, kind: Cover["kind"]): void => {
      const stats = covers.get(path)?.kind === "mask" ? undefined : statsIfThere(path);
      if (stats && !stats.isSymbolicLink())
        covers.set(path, { path, kind, identity: identityOf(stats), isFolder: stats.isDirectory() });
    };
    for (const { name, path, protection } of guards) {
      const grant = grantOf(spec, path);
      const needed = protection === "hidden" ? grant || name === path : grant?.writable;
      if (needed) add(path, KINDS[protection]);
    }
    const isMasked = (path: string): boolean =>
      path !== "/" && (covers.get(path)?.kind === "mask" || isMasked(dirname(path)));
    for (const { path } of [...covers.values()]) {
      const grant = grantOf(spec, path);
      if (isMasked(dirname(path))) covers.delete(path);
      else if (grant?.writable) {
        // Under another name, a folder would shed the patterns that protect what is in it.
        for (
          let folder = dirname(path);
          folder.length > grant.path.length && !covers.has(folder);
          folder = dirname(folder)
        )
          add(folder, "pin");
      }
    }

    const hidden = [...covers.values()].filter(({ kind }) => kind === "mask");
    const keyOf = ({ path, identity }: Cover): string => `${identity} ${path}`;
    const state = hidden.map(keyOf).join("\0");
    const tracked = state === told ? undefined : await git.hide(hidden.map(({ path }) => path));
    told = state;
    for (const cover of hidden) {
      cover.source = masks.get(keyOf(cover)) ?? makeMask(cover.path, cover.isFolder, tracked?.get(cover.path));
      masks.set(keyOf(cover), cover.source);
    }
    return [...covers.values()].sort((a, b) => a.path.length - b.path.length);
  };
}
