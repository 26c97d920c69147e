import { posix } from "node:path";
import type { FileView } from "./file-view.js";

const MAX_LINKS = 40;
export const MAX_PATH = 4096;
const PROCESS_LINK = /^\/proc\/(?:self|thread-self|\d+)\/(root|cwd)$/;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || folder === "/" || (path.startsWith(folder) && path[folder.length] === "/");
}

export function childOf(folder: string, name: string): string {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}

/**
 * Resolves a path as the kernel would: one name at a time, so `link/..` is the parent of the link's target.
 * Names that do not exist yet are kept.
 */
export function canonicalPath(view: Pick<FileView, "kind">, cwd: string, path: string, followLast = true): string {
  const pending = (path.startsWith("/") ? path : `${cwd}/${path}`).split("/").reverse();
  let resolved = "";
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      resolved = resolved.slice(0, Math.max(0, resolved.lastIndexOf("/")));
      continue;
    }
    const next = `${resolved}/${name}`;
    const follow = (followLast || pending.length > 0) && links < MAX_LINKS && next.length < MAX_PATH;
    const target = follow ? linkTarget(view, next, cwd) : undefined;
    if (target === undefined) {
      resolved = next;
      continue;
    }
    links++;
    if (target.startsWith("/")) resolved = "";
    pending.push(...target.split("/").reverse());
  }
  return resolved || "/";
}

function linkTarget(view: Pick<FileView, "kind">, path: string, cwd: string): string | undefined {
  const special = path.startsWith("/proc/") && PROCESS_LINK.exec(path);
  if (special) return special[1] === "root" ? "/" : cwd;
  const kind = view.kind(path);
  return typeof kind === "object" ? kind.link : undefined;
}

/** The absolute path with `.` and `..` removed and no link followed. */
export function writtenPath(cwd: string, path: string): string {
  return posix.resolve(cwd, path);
}
