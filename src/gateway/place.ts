import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import type { FileView } from "../analysis/file-view.js";
import { isWithin } from "../analysis/paths.js";
import type { DataPaths } from "../config/settings.js";
import { type Access, accessOf } from "../policy/access/access.js";
import { follow, linksOn } from "../policy/access/disk.js";
import type { Roots } from "../policy/access/rules.js";
import type { Policy } from "../policy/policy.js";
import { createView } from "./view.js";

/** A policy applied to one workspace on this host. */
export interface Place extends Roots {
  policy: Policy;
  access: Access;
  view: FileView;
  sandboxed: boolean;
}

export function rootsOf(workspace: string): Roots {
  if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${workspace}: the workspace is not a folder`);
  const real = realpathSync.native(workspace);
  if (/^\/(?:$|(?:proc|sys|dev)(?:\/|$))/.test(real))
    throw new Error(`${real} cannot be a workspace; name a project's folder`);
  const home = follow(homedir()).target;
  return { workspace: real, home: home === "/" ? "/home/agent" : home, links: linksOn(workspace) };
}

export function placeOf(policy: Policy, roots: Roots, data: DataPaths, sandboxed: boolean): Place {
  const own = [...policy.paths, ...[data.root, ...data.parts].map((path) => follow(path).target)];
  // Of a folder that holds the workspace, only gvagent's own files can be kept out of reach.
  const apart = own.filter((path) => !isWithin(roots.workspace, path));
  const reserved = apart.filter((path) => !apart.some((other) => other !== path && isWithin(path, other)));
  const access = accessOf(policy, { ...roots, reserved, hostPath: process.env.PATH ?? "" });
  return { ...roots, policy, access, sandboxed, view: createView(access, roots, sandboxed) };
}
