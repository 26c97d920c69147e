import { join } from "node:path";
import { isWithin } from "../../analysis/paths.js";
import type { Policy } from "../policy.js";
import { realPathOf } from "./disk.js";
import { type Grant, grantsOf, matchesOf, sharedGitFolder } from "./grants.js";
import { createGuards, type Guards } from "./guards.js";
import { literalBase, pathLists, type Roots } from "./rules.js";
import { systemBase } from "./system.js";

/** The filesystem lists of a policy as mounts, for one workspace on this host. */
export interface Access extends Guards {
  /** Programs, libraries and certificates: read-only, and not searched for denied files. */
  system: string[];
  grants: Grant[];
  /** Where guards are looked for. */
  guarded: string[];
  searchPath: string[];
  reserved: readonly string[];
}

export interface AccessOptions extends Roots {
  reserved: readonly string[];
  hostPath: string;
}

export function accessOf({ layers }: Policy, { reserved, hostPath, ...roots }: AccessOptions): Access {
  const lists = layers.map(({ bundle }, i) => pathLists(bundle.data, roots, i === 0));
  const restricting = lists.flatMap(({ deny, readonly }) => [...deny.rules, ...readonly.rules]);
  const bases = new Set(restricting.filter((rule) => !rule.floating).map((rule) => literalBase(rule).base));
  const granted = grantsOf(lists, roots);
  const apart = [roots.workspace, ...reserved, ...granted.filter((each) => each.writable).map((each) => each.path)];
  const system = systemBase(hostPath, roots.home, apart);
  const inSystem = (path: string): boolean => system.paths.some((each) => isWithin(path, each));

  // A pattern may be written through a link, such as a home folder on another disk.
  const links = [...bases].flatMap((base) => {
    const real = base.startsWith("/proc/") ? undefined : realPathOf(base);
    return real && real !== base && !inSystem(real) ? [{ real, written: base }] : [];
  });
  const grants = granted.filter(({ path, writable }) => writable || !inSystem(path) || path === roots.workspace);

  // The git folder of a linked worktree is treated as the workspace's own would be.
  const writable = grants.some((grant) => grant.writable && isWithin(roots.workspace, grant.path));
  const git = grants.some(({ path }) => isWithin(roots.workspace, path)) ? sharedGitFolder(roots.workspace) : undefined;
  const pointer = join(roots.workspace, ".git");
  const aliases = git ? [{ real: git, written: pointer }, ...links] : links;
  if (git && !grants.some(({ path }) => isWithin(git, path))) grants.push({ path: git, writable });
  if (git) grants.push({ path: pointer, writable: false });

  const denied = lists.flatMap(({ deny }) => deny.rules.filter((rule) => inSystem(literalBase(rule).base)));
  const singled = [...denied.flatMap((rule) => matchesOf(rule, roots)), ...reserved.filter(inSystem)];
  const reachable = (folder: string): boolean => {
    const grant = grants.findLast(({ path }) => isWithin(folder, path));
    // Where the rules name programs, a folder that a call can write must not decide what a name means.
    return grant?.writable ? layers.every(({ bundle }) => bundle.data.any_program) : Boolean(grant) || inSystem(folder);
  };
  return {
    ...createGuards({ layers: lists, reserved, aliases }),
    system: system.paths,
    grants,
    guarded: [...grants.map(({ path }) => path), ...singled],
    searchPath: system.searchPath.filter(reachable),
    reserved,
  };
}
