import { posix } from "node:path";
import type { FileKind, FileView } from "./file-view.js";

const MAX_LINKS = 40;
export const MAX_PATH = 4096;
const PROCESS_LINK = /^\/proc\/(?:self|thread-self|\d+)(?:\/task\/\d+)?\/(root|cwd)$/;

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
  // The length of a start of `resolved` that has nothing below it to look up.
  let barren = Number.POSITIVE_INFINITY;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      resolved = resolved.slice(0, Math.max(0, resolved.lastIndexOf("/")));
      if (resolved.length < barren) barren = Number.POSITIVE_INFINITY;
      continue;
    }
    const next = `${resolved}/${name}`;
    const follow = (followLast || pending.length > 0) && links < MAX_LINKS && next.length < Math.min(barren, MAX_PATH);
    const kind = follow ? kindOf(view, next, cwd) : "unknown";
    if (typeof kind === "string") {
      if (kind === "missing" || kind === "file") barren = next.length;
      resolved = next;
      continue;
    }
    const target = kind.link;
    links++;
    if (target.startsWith("/")) resolved = "";
    pending.push(...target.split("/").reverse());
  }
  return resolved || "/";
}

function kindOf(view: Pick<FileView, "kind">, path: string, cwd: string): FileKind {
  if (path !== "/proc" && !path.startsWith("/proc/")) return view.kind(path);
  const special = PROCESS_LINK.exec(path);
  return special ? { link: special[1] === "root" ? "/" : cwd } : "unknown";
}

/** The absolute path with `.` and `..` removed and no link followed. */
export function writtenPath(cwd: string, path: string): string {
  return posix.resolve(cwd, path);
}
