import { parseGlob, tokensIn } from "./glob.js";

export type Anchor = "root" | "workspace" | "home";

/**
 * One path pattern, lowered. Its subject is the path below the anchor, with a slash at both ends. A `plain` rule is
 * settled by `head` and `infix`, which cost Rego almost nothing; for the others they are a filter before `regex`.
 */
export interface PathRule {
  anchor: Anchor;
  /** Without a last `**`. */
  segments: string[];
  /** Also covers everything below what it matches. */
  tree: boolean;
  floating: boolean;
  head: string;
  /** The part of the subject in which `infix` does not count: its start for a plain rule, and else its end. */
  skip: string;
  infix: string;
  plain: boolean;
  regex: string;
}

function split(pattern: string): { anchor: Anchor; segments: string[] } {
  if (pattern === "") throw new Error("it is empty");
  if (/^~[^/]/.test(pattern)) throw new Error("only ~/ is understood, not another user's home");
  if (/^\$\{?\w/.test(pattern)) throw new Error("variables are not expanded: write ./ for the workspace, ~/ for home");
  const segments = pattern.split("/").filter((name) => name !== "" && name !== ".");
  if (segments.includes("..")) throw new Error("`..` cannot be enforced: name the folder by its absolute path");
  // `**.pem` is a common way to write `**/*.pem`.
  const spread = segments.flatMap((name) => (/^\*\*[^*]/.test(name) ? ["**", name.slice(1)] : [name]));
  if (pattern.startsWith("~")) return { anchor: "home", segments: spread.slice(1) };
  return { anchor: /^(?:\/|\*\*)/.test(pattern) ? "root" : "workspace", segments: spread };
}

/** The text that every match holds, split at the wildcards. A `**` lies between two slashes that may be one. */
function literalRuns(segments: readonly string[]): string[] {
  const runs = ["/"];
  for (const name of segments) {
    const [first = "", ...rest] = name === "**" ? ["", ""] : parseGlob(name, "[^/]").literals;
    runs.push(`${runs.pop()}${first}`, ...rest);
    runs.push(`${runs.pop()}/`);
  }
  return runs;
}

/** The text that alone settles a match of these segments at a folder's boundary, if there is such a text. */
function settledBy(segments: readonly string[], openStart: boolean): string | undefined {
  if (segments.some((name) => name === "**" || !parseGlob(name, "[^/]").starsOnly)) return undefined;
  const runs = literalRuns(segments);
  if (runs.length > 1 && runs.at(-1) === "/") runs.pop();
  if (openStart && runs.length > 1 && runs[0] === "/") runs.shift();
  // A lone `*` needs a name to be there, which no prefix can say.
  return runs.length === 1 && !segments.includes("*") ? runs[0] : undefined;
}

/** `coversContents` makes a match of a folder a match of all that is in it, as a last `**` does. */
export function pathRule(pattern: string, coversContents = false): PathRule {
  const { anchor, segments } = split(pattern);
  const tree = coversContents || segments.at(-1) === "**" || /.\/$/.test(pattern);
  while (segments.at(-1) === "**") segments.pop();
  const parts = segments.map((name) => (name === "**" ? "(?:[^/]+/)*" : `${parseGlob(name, "[^/]").source}/`));
  const regex = `^/${parts.join("")}${tree ? "" : "$"}`;
  const [head = "/", ...runs] = literalRuns(segments);
  const common = { anchor, segments, tree, floating: pattern.startsWith("**"), head, regex };

  const gap = segments.indexOf("**");
  if (tree && gap < 0 && settledBy(segments, false)) return { ...common, skip: "", infix: "", plain: true };
  const infix = tree && gap >= 0 && head.split("/").length === gap + 2 && settledBy(segments.slice(gap + 1), true);
  if (infix && head.endsWith("/") && !/[*?[]/.test(segments.slice(0, gap).join("")))
    return { ...common, skip: head.slice(0, -1), infix, plain: true };
  const longest = runs.reduce((best, run) => (run.length > best.length ? run : best), "");
  return { ...common, skip: longest === runs.at(-1) ? "" : "/", infix: longest, plain: false };
}

/** The tokens that every match holds. */
export function pathTokens(rule: PathRule): string[] {
  return tokensIn(literalRuns(rule.segments));
}
