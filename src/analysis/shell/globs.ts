import { canonicalPath } from "../paths.js";
import { literalOf, matchesWildcard, wildcardTokens } from "../wildcard.js";
import type { Analysis } from "./scope.js";
import type { State } from "./state.js";

export interface GlobResult {
  matches: string[];
  /** False when the shell may find other names: analysis could not look everywhere, or a folder changes first. */
  certain: boolean;
}

/** Pathname expansion against the real files. */
export function expandGlob(pattern: string, { cwd, options }: State, { view, spend }: Analysis): GlobResult {
  if (cwd === undefined && !pattern.startsWith("/")) return { matches: [], certain: false };
  const resolve = (path: string, follow = true): string => canonicalPath(view, cwd ?? "/", path || ".", follow);
  const fold = (text: string): string => (options.has("nocaseglob") ? text.toLowerCase() : text);
  let certain = !options.has("uncertain");

  function namesIn(base: string, dotted: boolean): string[] {
    const folder = resolve(base);
    const names = view.list(folder);
    if (!names || view.changed(folder)) certain = false;
    spend(1 + ((names?.length ?? 0) * (1 + pattern.length / 64)) / 16);
    return (names ?? []).filter((name) => dotted || options.has("dotglob") || !name.startsWith("."));
  }

  function descendants(base: string, last: boolean): string[] {
    return namesIn(base, false).flatMap((name) => {
      const below = view.kind(resolve(base + name, false)) === "folder";
      const own = last ? [base + name] : below ? [`${base}${name}/`] : [];
      return below ? own.concat(descendants(`${base}${name}/`, last)) : own;
    });
  }

  const segments = pattern.split("/");
  let paths = [""];
  let matched = false;
  segments.forEach((segment, i) => {
    const last = i === segments.length - 1;
    const slash = last ? "" : "/";
    const literal = literalOf(wildcardTokens(segment));
    if (literal !== undefined) {
      spend(paths.length / 4);
      paths = paths.map((path) => path + literal + slash);
      if (matched && last) paths = paths.filter(literal ? exists : (path) => view.kind(resolve(path)) === "folder");
      return;
    }
    matched = true;
    if (segment === "**" && options.has("globstar")) {
      paths = paths.flatMap((path) => (last && !path ? [] : [path]).concat(descendants(path, last)));
      return;
    }
    const tokens = wildcardTokens(fold(segment));
    paths = paths.flatMap((path) =>
      namesIn(path, tokens[0] === ".")
        .filter((name) => matchesWildcard(tokens, fold(name)))
        .map((name) => path + name + slash),
    );
  });

  function exists(path: string): boolean {
    return view.kind(resolve(path, false)) !== "missing";
  }

  return { matches: matched ? paths.filter(Boolean).sort() : [], certain };
}
