import { readlinkSync } from "node:fs";
import type { FileKind, FileView } from "../analysis/file-view.js";
import { isWithin } from "../analysis/paths.js";
import type { Access } from "../policy/access/access.js";
import { entriesOf, ifReachable, statsOf } from "../policy/access/disk.js";
import type { Roots } from "../policy/access/rules.js";

/** Folders whose contents only the sandbox knows. */
const OWN = ["/tmp", "/proc", "/dev", "/run", "/sys"];

function kindOnHost(path: string): FileKind {
  const stats = statsOf(path);
  if (!stats) return "missing";
  const link = stats.isSymbolicLink() ? ifReachable(() => readlinkSync(path)) : undefined;
  if (link !== undefined) return { link };
  return stats.isDirectory() ? "folder" : "file";
}

function namesOnHost(folder: string): string[] {
  return (entriesOf(folder) ?? []).map(({ name }) => name);
}

/** The filesystem as a call will see it: the sandbox's, or the host's where there is none. */
export function createView(access: Access, { workspace, home, links = [] }: Roots, sandboxed: boolean): FileView {
  const shared = [...access.grants.map(({ path }) => path), ...access.system];
  const opaque = [...OWN, home];
  const mounted = [...shared, ...opaque, workspace, ...links];
  const isShared = (path: string): boolean =>
    sandboxed ? shared.some((each) => isWithin(path, each)) : !isWithin(path, "/proc") && !isWithin(path, "/dev");
  const isOpaque = (path: string): boolean => !isWithin(path, workspace) && opaque.some((each) => isWithin(path, each));

  return {
    kind(path) {
      if (isShared(path) || links.includes(path)) return kindOnHost(path);
      if (mounted.some((each) => isWithin(each, path))) return "folder";
      return isOpaque(path) ? "unknown" : "missing";
    },
    list(folder) {
      if (isShared(folder)) return sandboxed && access.isOpaque(folder) ? [] : namesOnHost(folder);
      if (isOpaque(folder)) return undefined;
      const below = mounted.filter((each) => each !== folder && isWithin(each, folder));
      return [...new Set(below.map((each) => each.slice(folder.length).replace(/^\//, "").split("/")[0] ?? ""))];
    },
    guardedWithin(folder) {
      const inside = access.guarded.filter((root) => isWithin(root, folder));
      const roots = access.guarded.some((root) => isWithin(folder, root)) ? [folder] : inside;
      return roots
        .flatMap((root) => access.survey(root, "open"))
        .filter(({ name, protection }) => name !== folder && protection !== "open")
        .map(({ name, protection }) => ({ path: name, hidden: protection === "hidden" }));
    },
  };
}
