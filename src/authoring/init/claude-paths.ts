import { isWithin } from "../../analysis/paths.js";
import { alternatives } from "../../policy/patterns/glob.js";
import { literalGlob } from "../history/draft.js";
import type { ListName } from "../history/trial.js";
import type { Kind, Probe, Translation } from "./claude-rule.js";

export interface PathContext {
  probe: Probe;
  /** What a leading `/` stands for in this settings file, as patterns' starts: the documented one first. */
  anchors: string[];
  workspace: string;
}

/** A path that a pattern matches. */
function witness(pattern: string): string {
  const plain = pattern.replace(/^!/, "").replace(/^\*\*/, "./**").replaceAll("**/", "");
  return plain.replace(/\\(.)|\[[!^][^\]]+\]|\[(.)[^\]]*\]|\*+|\?/g, (_, quoted, first) => quoted ?? first ?? "x");
}

function matches(probe: Probe, pattern: string, path: string): boolean {
  const found = probe.path({ "filesystem.deny": [pattern.replace(/^!/, "")] }, path);
  return found?.some(({ rule }) => rule === "filesystem.deny") ?? false;
}

/** Whether an exception of the preset would take back an imported restriction, or a file that both name. */
export function undoes(exception: string, pattern: string, probe: Probe): boolean {
  const excepted = alternatives(exception).map(witness);
  return matches(probe, exception, witness(pattern)) || excepted.some((path) => matches(probe, pattern, path));
}

/** Claude Code's paths are gitignore patterns with four anchors. A restriction takes the widest reading. */
function patternsOf(kind: Kind, specifier: string, { anchors }: PathContext): string[] {
  const glob = specifier.replace(/\\.|[{}]/g, (found) => (found.length > 1 ? found : literalGlob(found)));
  if (glob.startsWith("//")) return [glob.slice(1).replace(/^\/\*\*\//, "**/")];
  if (glob.startsWith("/")) return (kind === "allow" ? anchors.slice(0, 1) : anchors).map((anchor) => anchor + glob);
  if (/^(?:~|\.\.?)(?:\/|$)/.test(glob)) return [glob];
  return [kind === "allow" || glob.startsWith("**/") ? `./${glob}` : `./**/${glob}`];
}

function granted(list: ListName, pattern: string, { probe, workspace }: PathContext): Translation {
  if (pattern.startsWith("./")) return { note: "the preset decides what the workspace allows" };
  if (/^(?:\*\*|(?:~|\/tmp)\/[^/]*[*?[])/.test(pattern))
    return { note: "a sandbox has its own /tmp and home; name a folder of the host" };
  if (matches(probe, pattern, workspace) || isWithin(witness(pattern), workspace))
    return { note: "it overlaps the workspace, which the preset decides" };
  const loads = probe.path({ [list]: [pattern] }, witness(pattern));
  return loads ? { list, patterns: [pattern] } : { note: "a sandbox cannot be given this path" };
}

/** Translates the specifier of `Read(…)` or `Edit(…)`. */
export function pathRule(kind: Kind, writes: boolean, specifier: string, context: PathContext): Translation {
  const patterns = patternsOf(kind, specifier, context);
  const [first = ""] = patterns;
  if (specifier.startsWith("!")) return { note: "an exception would also apply to the preset's rules" };
  if (kind === "allow") return granted(writes ? "filesystem.allow" : "filesystem.readonly", first, context);
  if (!patterns.every((pattern) => matches(context.probe, pattern, witness(pattern))))
    return { note: "a sandbox cannot enforce this path; name it from / or ~" };
  const note = kind === "ask" ? "paths cannot ask, so it denies" : undefined;
  if (!writes) return { list: "filesystem.deny", patterns, note };
  // Outside the workspace, a read-only pattern would also grant reading.
  if (/^(?:\.\/|\*\*)/.test(first) && patterns.length === 1) return { list: "filesystem.readonly", patterns, note };
  const hides = "where it was writable, it is hidden";
  return {
    list: "filesystem.allow",
    patterns: patterns.map((each) => `!${each}`),
    note: note ? `${note}; ${hides}` : hides,
  };
}
