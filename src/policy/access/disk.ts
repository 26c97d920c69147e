// Other programs change the disk while it is read, so a path that is gone or closed to this user is no error.
import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import type { FileKind } from "../../analysis/file-view.js";
import { canonicalPath } from "../../analysis/paths.js";

const OUT_OF_REACH = new Set(["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EINVAL"]);

export function ifReachable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (OUT_OF_REACH.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export function statsOf(path: string): Stats | undefined {
  return ifReachable(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): Dirent[] | undefined {
  return ifReachable(() => readdirSync(folder, { withFileTypes: true }));
}

export function realPathOf(path: string): string | undefined {
  // Most paths that patterns name do not exist, and a throw costs more than a look.
  return existsSync(path) ? ifReachable(() => realpathSync.native(path)) : undefined;
}

/** Where a path leads, even if that does not exist yet, and where each symbolic link on the way lies. */
export function follow(path: string): { target: string; links: string[] } {
  const links: string[] = [];
  function kind(step: string): FileKind {
    if (!statsOf(step)?.isSymbolicLink()) return "folder";
    links.push(step);
    return { link: readlinkSync(step) };
  }
  return { target: canonicalPath({ kind }, process.cwd(), path), links };
}

export function linksOn(path: string): string[] {
  return follow(path).links;
}
