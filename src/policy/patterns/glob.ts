const MAX_ALTERNATIVES = 256;
const TOKEN = /\\(.)|(\*+)|(\?)|\[([!^]?)([^\]/]+)\]|(.)/gsu;
const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** Expands `{a,b}`, innermost first. */
export function alternatives(pattern: string): string[] {
  const found = /(?<!\\)\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!found) return [pattern];
  const [before, after] = [pattern.slice(0, found.index), pattern.slice(found.index + found[0].length)];
  const all = new Set<string>();
  for (const choice of (found[1] ?? "").split(",")) {
    for (const each of alternatives(before + choice + after)) all.add(each);
    if (all.size > MAX_ALTERNATIVES) throw new Error(`its braces give more than ${MAX_ALTERNATIVES} patterns`);
  }
  return [...all];
}

export interface Glob {
  /** Means the same to JavaScript (with the `u` flag) and to RE2. */
  source: string;
  /** The text around the wildcards: one piece more than there are wildcards. */
  literals: string[];
  /** Every wildcard is a `*`. */
  starsOnly: boolean;
}

/** `any` is the class of characters that a wildcard stands for. */
export function parseGlob(pattern: string, any: string): Glob {
  const glob: Glob = { source: "", literals: [""], starsOnly: true };
  for (const [, quoted, star, one, negated, members, plain] of pattern.matchAll(TOKEN)) {
    const literal = quoted ?? plain;
    if (literal !== undefined) {
      glob.source += literal.replace(SPECIAL, "\\$&");
      glob.literals.push(`${glob.literals.pop()}${literal}`);
      continue;
    }
    if (star) glob.source += `${any}*`;
    else if (one) glob.source += any;
    else glob.source += `[${negated ? "^/" : ""}${members?.replace(/[\\[^]|^-/g, "\\$&")}]`;
    glob.literals.push("");
    glob.starsOnly &&= Boolean(star);
  }
  if (!isValid(glob.source)) throw new Error("a range in its brackets is out of order");
  return glob;
}

function isValid(source: string): boolean {
  try {
    return !source.includes("[") || Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

export type TextMatcher = { any: true } | { text: string } | { start: string; regex: string };

/** A glob over a name or a value, in which `*` also stands for slashes. */
export function textMatcher(pattern: string): TextMatcher {
  if (pattern === "*") return { any: true };
  const globs = alternatives(pattern).map((each) => parseGlob(each, "[\\s\\S]"));
  const [start = "", ...rest] = globs[0]?.literals ?? [];
  if (globs.length === 1 && rest.length === 0) return { text: start };
  return { start: globs.length === 1 ? start : "", regex: `^(?:${globs.map((glob) => glob.source).join("|")})$` };
}

/** The whole tokens in pieces of text that wildcards lie between. `tokens` in policies/guardrails splits alike. */
export function tokensIn(literals: readonly string[]): string[] {
  return literals.flatMap((text) =>
    text
      .split(/[/._-]/)
      .slice(1, -1)
      .filter(Boolean),
  );
}

/** The tokens that every match of a `textMatcher` holds. */
export function tokensOf(pattern: string): string[] {
  return pattern.includes("{") ? [] : tokensIn(parseGlob(`/${pattern}/`, ".").literals);
}
