import type { FileRule, Lowered } from "../lower.js";
import { parseGlob } from "../patterns/glob.js";

export interface Roots {
  workspace: string;
  home: string;
  /** A folder that stands for `/` in patterns. */
  top?: string;
  /** The symbolic links through which the workspace was named. */
  links?: readonly string[];
}

/** A path rule with its anchor filled in. */
export interface PlacedRule extends FileRule {
  root: string;
  /** The absolute text that every match begins with. */
  start: string;
  matches(path: string): boolean;
}

export interface PathList {
  rules: PlacedRule[];
  exceptions: PlacedRule[];
}

export interface PathLists {
  /** Absent for a lower layer that declares no allow list. */
  allow?: PathList;
  deny: PathList;
  readonly: PathList;
}

export function withSlash(path: string): string {
  return path === "/" ? path : `${path}/`;
}

function place(rule: FileRule, roots: Roots): PlacedRule {
  const root = rule.anchor === "root" ? (roots.top ?? "") : roots[rule.anchor];
  const start = root + rule.head;
  let regex: RegExp | undefined;
  return {
    ...rule,
    root,
    start,
    matches(path) {
      const subject = withSlash(path);
      if (!subject.startsWith(start) || !subject.includes(rule.infix)) return false;
      regex ??= new RegExp(rule.regex, "u");
      return regex.test(subject.slice(root.length));
    },
  };
}

/** One layer's filesystem lists, with the meaning that they have in policies/guardrails. */
export function pathLists({ paths, declares }: Lowered, roots: Roots, isBase: boolean): PathLists {
  const placed = Object.values(paths).flatMap((rules) => rules.map((rule) => place(rule, roots)));
  const list = (name: string): PathList => {
    const all = placed.filter((rule) => rule.list === `filesystem.${name}`);
    return { rules: all.filter((rule) => !rule.exception), exceptions: all.filter((rule) => rule.exception) };
  };
  const allow = isBase || declares.includes("filesystem") ? list("allow") : undefined;
  return { allow, deny: list("deny"), readonly: list("readonly") };
}

export function isExcepted({ exceptions }: PathList, path: string): boolean {
  return exceptions.some((rule) => rule.matches(path));
}

export function isListed(list: PathList, path: string, counts: (rule: PlacedRule) => boolean = () => true): boolean {
  return list.rules.some((rule) => counts(rule) && rule.matches(path)) && !isExcepted(list, path);
}

/** Whether the rule could match something inside the folder. */
export function reaches({ start }: PlacedRule, folder: string): boolean {
  const prefix = withSlash(folder);
  return start.startsWith(prefix) || prefix.startsWith(start);
}

/** The path up to the first wildcard, and the segments from there on. */
export function literalBase({ root, segments }: PlacedRule): { base: string; rest: string[] } {
  const globs = segments.map((name) => (/[*?[\\]/.test(name) ? parseGlob(name, "[^/]").literals : [name]));
  const wild = globs.findIndex((literals) => literals.length > 1);
  const length = wild < 0 ? segments.length : wild;
  return { base: [root, ...globs.slice(0, length).flat()].join("/") || "/", rest: segments.slice(length) };
}
