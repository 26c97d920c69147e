import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileView } from "../../analysis/file-view.js";
import { expandHome, isWithin } from "../../analysis/paths.js";
import { dataPaths } from "../../config/settings.js";
import { type Place, placeOf } from "../../gateway/place.js";
import { createView } from "../../gateway/view.js";
import type { Access } from "../../policy/access/access.js";
import { systemBase } from "../../policy/access/system.js";
import type { Policy } from "../../policy/policy.js";
import { cached } from "../../policy/rego/builtins/operands.js";
import type { Layout } from "./scenario-file.js";

/** What rules see on every machine. The real folder will not do: it lies in /tmp, which most policies allow. */
const ROOTS = { home: "/home/agent", workspace: "/home/agent/project" };

/** Links are made last, so nothing is ever written through one. */
function lay(top: string, { files, symlinks }: Layout): void {
  const workspace = top + ROOTS.workspace;
  function each<T>(entries: Record<string, T>, make: (path: string, value: T) => unknown): void {
    for (const [name, value] of Object.entries(entries)) {
      try {
        make(join(workspace, name), value);
      } catch (cause) {
        const { code = "not a valid path" } = cause as NodeJS.ErrnoException;
        const why = /EEXIST|ENOTDIR|EISDIR/.test(code) ? "another set-up path is in its way" : code;
        throw new Error(`${JSON.stringify(name)} cannot be set up: ${why}`, { cause });
      }
    }
  }
  const folder = (path: string): unknown => mkdirSync(path, { recursive: true });
  each({ ...files, ...symlinks }, (path) => folder(dirname(path)));
  each(files, (path, text) => (path.endsWith("/") ? folder(path) : writeFileSync(path, text ?? "", { flag: "wx" })));
  each(symlinks, (path, given) => {
    const target = expandHome(given, ROOTS.home);
    symlinkSync(target.startsWith("/") ? top + target : target, path);
  });
}

/** The place in the folder `top`, as if that were `/`. Of the host, only the system's own folders show. */
function seenFromInside(real: Place, top: string, system: string[]): Place {
  const inside = (path: string): string => (isWithin(path, top) ? path.slice(top.length) || "/" : path);
  const outside = (path: string): string => (path === "/" ? top : top + path);
  const access: Access = {
    ...real.access,
    system,
    grants: [],
    guarded: [],
    reserved: real.access.reserved.map(inside),
    isOpaque: (folder) => real.access.isOpaque(outside(folder)),
    spelling(path) {
      const written = real.access.spelling(outside(path));
      return written && inside(written);
    },
  };
  const around = createView(access, ROOTS, true);
  const view: FileView = {
    // Nothing changes a file while its place lasts.
    kind: cached((path) => {
      const kind = isWithin(path, ROOTS.home) ? real.view.kind(outside(path)) : around.kind(path);
      return typeof kind === "object" ? { link: inside(kind.link) } : kind;
    }),
    list: (folder) => (isWithin(folder, ROOTS.home) ? real.view.list(outside(folder)) : around.list(folder)),
    guardedWithin: (folder) =>
      real.view.guardedWithin(outside(folder)).map(({ path, hidden }) => ({ path: inside(path), hidden })),
  };
  return { ...ROOTS, policy: real.policy, sandboxed: real.sandboxed, access, view };
}

/** Sets layouts up in `top`, the real path of an empty folder. A place lasts until the next one is made. */
export function createStage(policy: Policy, top: string): (layout: Layout) => Place {
  const roots = { top, home: top + ROOTS.home, workspace: top + ROOTS.workspace };
  const data = dataPaths(join(roots.home, ".gvagent"));
  const system = systemBase("", ROOTS.home, []).paths;
  mkdirSync(roots.workspace, { recursive: true });
  const placeNow = (sandboxed: boolean): Place => placeOf(policy, roots, data, sandboxed);
  const empty = placeNow(true);
  // Where the whole workspace is granted, only a link can change the mounts, and the view reads the rest as it is.
  const isWhole = empty.access.grants.some(({ path, writable }) => writable && path === roots.workspace);
  return (layout) => {
    for (const name of readdirSync(roots.workspace)) rmSync(join(roots.workspace, name), { recursive: true });
    lay(top, layout);
    const isSame = isWhole && layout.sandboxed && Object.keys(layout.symlinks).length === 0;
    return seenFromInside(isSame ? empty : placeNow(layout.sandboxed), top, system);
  };
}
