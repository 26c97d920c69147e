import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileView } from "../../analysis/file-view.js";
import { expandHome, isWithin } from "../../analysis/paths.js";
import { dataPaths } from "../../config/settings.js";
import { type Place, placeOf } from "../../gateway/place.js";
import { createView } from "../../gateway/view.js";
import type { Access } from "../../policy/access/access.js";
import { systemBase } from "../../policy/access/system.js";
import type { Policy } from "../../policy/policy.js";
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
  folder(workspace);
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
    kind(path) {
      const kind = isWithin(path, ROOTS.home) ? real.view.kind(outside(path)) : around.kind(path);
      return typeof kind === "object" ? { link: inside(kind.link) } : kind;
    },
    list: (folder) => (isWithin(folder, ROOTS.home) ? real.view.list(outside(folder)) : around.list(folder)),
    guardedWithin: (folder) =>
      real.view.guardedWithin(outside(folder)).map(({ path, hidden }) => ({ path: inside(path), hidden })),
  };
  return { ...ROOTS, policy: real.policy, sandboxed: real.sandboxed, access, view };
}

/** Gives each layout a place of its own in `folder`, the real path of an empty folder. */
export function createStage(policy: Policy, folder: string): (layout: Layout) => Place {
  const system = systemBase("", ROOTS.home, []).paths;
  const places = new Map<string, Place>();
  return (layout) => {
    const key = JSON.stringify(layout);
    const known = places.get(key);
    if (known) return known;
    const top = join(folder, String(places.size));
    lay(top, layout);
    const roots = { top, home: top + ROOTS.home, workspace: top + ROOTS.workspace };
    const real = placeOf(policy, roots, dataPaths(join(roots.home, ".gvagent")), layout.sandboxed);
    const place = seenFromInside(real, top, system);
    places.set(key, place);
    return place;
  };
}
