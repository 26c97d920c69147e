import { posix } from "node:path";
import type { FileKind, FileView } from "./file-view.js";

/** The view of one analysis: it remembers look-ups, and adds what earlier parts of the command create. */
export interface Overlay extends FileView {
  create(path: string, kind?: FileKind): void;
  remove(path: string): void;
  /** Whether a folder is there, as far as the command so far tells. */
  hasFolder(path: string): boolean;
  /** Whether the command itself may have added to or taken from this folder. */
  changed(folder: string): boolean;
}

export function createOverlay(view: FileView): Overlay {
  const kinds = new Map<string, FileKind>();
  const created = new Map<string, Set<string>>();
  const removed = new Set<string>();
  const made = new Set<string>();
  const shrunk = new Set<string>();

  function kind(path: string): FileKind {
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
    removed.delete(path);
    if (!absent || made.has(path) || path === "/" || path.length > 4096) return;
    made.add(path);
    const parent = posix.dirname(path);
    created.set(parent, (created.get(parent) ?? new Set<string>()).add(posix.basename(path)));
    create(parent, "folder");
  }

  return {
    kind,
    create,
    guardedWithin: (folder) => view.guardedWithin(folder),
    list(folder) {
      const names = view.list(folder);
      const added = created.get(folder);
      return names && added ? [...new Set([...names, ...added])] : names;
    },
    remove(path) {
      removed.add(path);
      shrunk.add(posix.dirname(path));
    },
    hasFolder: (path) => !removed.has(path) && (kind(path) === "folder" || (made.has(path) && kind(path) !== "file")),
    changed: (folder) => created.has(folder) || shrunk.has(folder),
  };
}
