import { posix } from "node:path";
import type { FileKind, FileView } from "./file-view.js";
import type { Spend } from "./limits.js";
import { MAX_PATH } from "./paths.js";

/** The view of one analysis: it remembers look-ups, and adds what earlier parts of the command create. */
export interface Overlay extends FileView {
  create(path: string, kind?: FileKind): void;
  remove(path: string): void;
  /** Notes a `mkdir` that is sure to have run. */
  confirm(path: string, withParents: boolean): void;
  /** Whether a folder is sure to be there. */
  hasFolder(path: string): boolean;
  /** Whether the command itself may have made this path, with anything inside it. */
  isNew(path: string): boolean;
  /** The view without the command's own links, which may fail or be skipped. Set once one replaces something. */
  original(): Pick<FileView, "kind"> | undefined;
  /** Whether the command itself may have added to or taken from this folder. */
  changed(folder: string): boolean;
}

export function createOverlay(view: FileView, spend: Spend): Overlay {
  const listings = new Map<string, string[] | undefined>();
  const kinds = new Map<string, FileKind>();
  const created = new Map<string, Set<string>>();
  const removed = new Set<string>();
  const made = new Set<string>();
  const shrunk = new Set<string>();
  const confirmed = new Set<string>();
  let replaced = false;

  function kind(path: string): FileKind {
    // Resolving a path looks up each of its ancestors, which is quadratic in a long one.
    if (path.length > 256) spend(path.length / 1024);
    let found = kinds.get(path);
    if (found === undefined) {
      found = view.kind(path);
      kinds.set(path, found);
    }
    return found;
  }

  function create(path: string, as?: FileKind): void {
    const before = kind(path);
    const absent = before === "missing" || before === "unknown";
    if (typeof as === "object" || (absent && as)) kinds.set(path, as);
    replaced ||= typeof as === "object" && !absent;
    if (!absent || made.has(path) || path === "/" || path.length > MAX_PATH) return;
    made.add(path);
    const parent = posix.dirname(path);
    created.set(parent, (created.get(parent) ?? new Set<string>()).add(posix.basename(path)));
    create(parent, "folder");
  }

  function hasFolder(path: string): boolean {
    for (let above = path; removed.size > 0 && above.length > 1; above = posix.dirname(above)) {
      if (confirmed.has(above)) break;
      if (removed.has(above)) return false;
    }
    return confirmed.has(path) || (kind(path) === "folder" && !made.has(path));
  }

  function confirm(path: string, withParents: boolean): boolean {
    if (hasFolder(path)) return true;
    const parent = posix.dirname(path);
    if (path === "/" || path.length > MAX_PATH || kind(path) !== "folder") return false;
    if (!(withParents ? confirm(parent, true) : hasFolder(parent))) return false;
    confirmed.add(path);
    return true;
  }

  return {
    kind,
    confirm,
    hasFolder,
    isNew: (path) => made.has(path) && !confirmed.has(path),
    original: () => (replaced ? view : undefined),
    create,
    guardedWithin: (folder) => view.guardedWithin(folder),
    list(folder) {
      if (!listings.has(folder)) listings.set(folder, view.list(folder));
      const names = listings.get(folder);
      const added = created.get(folder);
      spend((added?.size ?? 0) / 2);
      return names && added ? [...new Set([...names, ...added])] : names;
    },
    remove(path) {
      removed.add(path);
      if (kind(path) === "folder") confirmed.clear();
      shrunk.add(posix.dirname(path));
    },
    changed: (folder) => created.has(folder) || shrunk.has(folder),
  };
}
