import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { childOf, isWithin } from "../../analysis/paths.js";
import { parseGlob } from "../patterns/glob.js";
import { entriesOf, ifReachable, realPathOf, statsOf } from "./disk.js";
import { isListed, literalBase, type PathLists, type PlacedRule, type Roots } from "./rules.js";

/** A file or a tree of the host that a sandbox gets at the same path. */
export interface Grant {
  path: string;
  writable: boolean;
}

function expand(path: string, [name, ...rest]: readonly string[]): string[] {
  if (name === undefined) return [path];
  const regex = new RegExp(`^${parseGlob(name, "[^/]").source}$`, "u");
  const entries = (entriesOf(path) ?? []).filter((entry) => !entry.isSymbolicLink() && regex.test(entry.name));
  if (name !== "**") return entries.flatMap((entry) => expand(childOf(path, entry.name), rest));
  const folders = entries.filter((entry) => entry.isDirectory());
  return [...expand(path, rest), ...folders.flatMap((entry) => expand(childOf(path, entry.name), [name, ...rest]))];
}

/** The paths of the host that a rule matches. A pattern over /tmp or HOME as a whole means the sandbox's own. */
export function matchesOf(rule: PlacedRule, { workspace, home }: Roots): string[] {
  const { base, rest } = literalBase(rule);
  const own = rule.matches(workspace) ? [workspace] : [];
  if (rule.floating) return expand(workspace, ["**"]).flatMap((folder) => inFolder(rule, folder));
  if (base !== workspace && (base === "/tmp" || base === home)) return own;
  if (/^\/(?:proc|sys|dev)(?:\/|$)/.test(base) || realPathOf(base) !== base) return own;
  return [...own, ...expand(base, rest)];
}

function inFolder(rule: PlacedRule, folder: string): string[] {
  if (rule.tree && rule.matches(folder)) return [folder];
  return (entriesOf(folder) ?? []).map((entry) => childOf(folder, entry.name)).filter((path) => rule.matches(path));
}

function grantOf(path: string, layers: readonly PathLists[]): Grant[] {
  const stats = statsOf(path);
  if (!stats || stats.isSymbolicLink()) return [];
  // A folder is mounted only for a pattern that covers all of it.
  const whole = (rule: PlacedRule): boolean => rule.tree || !stats.isDirectory();
  const writes = layers.map(({ allow }) => !allow || isListed(allow, path, whole));
  const reads = layers.every(({ readonly }, i) => writes[i] || isListed(readonly, path, (rule) => !rule.floating));
  return reads ? [{ path, writable: writes.every(Boolean) }] : [];
}

/** What every layer grants, outermost first, without what another grant already gives. */
export function grantsOf(layers: readonly PathLists[], roots: Roots): Grant[] {
  const rules = layers.flatMap(({ allow, readonly }) => [
    ...(allow?.rules ?? []),
    ...readonly.rules.filter((rule) => !rule.floating),
  ]);
  const given = new Map<string, Grant>();
  const inherited = (path: string): Grant | undefined =>
    given.get(path) ?? (path === "/" ? undefined : inherited(dirname(path)));
  const add = (path: string): void => {
    if (inherited(path)?.writable) return;
    for (const grant of grantOf(path, layers)) if (grant.writable || !inherited(path)) given.set(path, grant);
  };
  add(roots.workspace);
  const idle = (rule: PlacedRule): boolean =>
    Boolean(inherited(rule.floating ? roots.workspace : literalBase(rule).base)?.writable);
  const candidates = rules.filter((rule) => !idle(rule)).flatMap((rule) => matchesOf(rule, roots));
  for (const path of candidates.sort()) add(path);
  const outer = ({ path }: Grant): boolean => !inherited(dirname(path))?.writable;
  return [...given.values()].filter(outer).sort((a, b) => a.path.length - b.path.length);
}

function pointer(file: string): string | undefined {
  if (!statsOf(file)?.isFile()) return undefined;
  const text = ifReachable(() => readFileSync(file, "utf8")) ?? "";
  return realPathOf(resolve(dirname(file), text.replace(/^gitdir: /, "").trim()));
}

/**
 * The git folder that a linked worktree shares with its repository. The workspace could name any folder, so one
 * counts only if it points back.
 */
export function sharedGitFolder(workspace: string): string | undefined {
  const own = pointer(join(workspace, ".git"));
  if (!own || isWithin(own, workspace) || basename(dirname(own)) !== "worktrees") return undefined;
  if (!statsOf(join(own, "../../objects"))?.isDirectory()) return undefined;
  return pointer(join(own, "gitdir")) === join(workspace, ".git") ? dirname(dirname(own)) : undefined;
}
