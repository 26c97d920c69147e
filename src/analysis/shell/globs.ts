import type { Span } from "../facts.js";
import { type Field, knownStart } from "../field.js";
import { canonicalPath, MAX_PATH } from "../paths.js";
import { literalOf, matchesWildcard, wildcardTokens } from "../wildcard.js";
import { type Expansion, joinPieces, type Piece, patternOf } from "./pieces.js";
import { type Analysis, mayDrop } from "./scope.js";
import type { State } from "./state.js";

interface GlobResult {
  matches: string[];
  /** Analysis could not look everywhere, so the shell may find other names. */
  blind: boolean;
  /** The command may have changed a folder first. The matches hold the names that it adds and those that it removes. */
  changed: boolean;
}

/** The words that one word becomes if it is a pattern. `names` is set if it names the command. */
export function expandPathnames(
  pieces: readonly Piece[],
  span: Span,
  names: boolean,
  { state, scope }: Expansion,
): Field[] {
  const { analysis } = scope;
  const { cwd, options } = state;
  const field = joinPieces(pieces, span);
  const uncertain = options.has("uncertain");
  const special = options.has("extglob") || uncertain ? /[*?[(]/ : /[*?[]/;
  const globs = pieces.some((piece) => piece.kind === "glob" || (piece.kind === "bare" && special.test(piece.text)));
  if (!globs || (options.has("noglob") && !uncertain)) return [field];

  if (options.has("failglob")) mayDrop(state, scope);
  const pattern = patternOf(pieces);
  const prefix = knownStart(field).replace(/(?:[*?[]|[+@!]\().*/s, "");
  const open: Field = { ...field, paths: !field.unknown?.many, unknown: { prefix, many: true } };
  if (field.unknown || pattern.length > MAX_PATH || (special.test("(") && /[?*+@!]\(/.test(pattern))) return [open];
  if (literalOf(wildcardTokens(pattern)) !== undefined) return [field];
  if (cwd === undefined && !pattern.startsWith("/")) return [open];

  const { matches, blind, changed } = match(pattern, state, analysis);
  analysis.spend(matches.length / 2);
  // An earlier program may have made a file that matches.
  if (names) analysis.collector.unknown("program", field.text, "a pattern chooses the program", { span });
  if (blind || uncertain || changed) {
    const kind = blind || uncertain ? "path" : "argument";
    analysis.collector.unknown(kind, field.text, "what the pattern matches is not certain", { span });
  }
  if (matches.length > 0) return matches.map((text) => ({ text, span, from: field.from }));
  return options.has("nullglob") && !blind && !uncertain ? [] : [field];
}

/** Pathname expansion against the real files. */
function match(pattern: string, { cwd, options }: State, { view, spend }: Analysis): GlobResult {
  const resolve = (path: string, follow = true): string => canonicalPath(view, cwd ?? "/", path || ".", follow);
  const fold = (text: string): string => (options.has("nocaseglob") ? text.toLowerCase() : text);
  let [blind, changed] = [false, false];

  function namesIn(base: string, dotted: boolean): string[] {
    const folder = resolve(base);
    if (view.kind(folder) === "file") return [];
    const names = view.list(folder);
    blind ||= view.isNew(folder) || (!names && view.kind(folder) !== "missing");
    changed ||= view.changed(folder);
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
      if (matched && last) paths = paths.filter(literal ? exists : mayBeFolder);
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

  function mayBeFolder(path: string): boolean {
    const target = resolve(path);
    return view.kind(target) === "folder" || view.kind(target) === "unknown" || view.isNew(target);
  }

  function exists(path: string): boolean {
    const target = resolve(path, false);
    return view.kind(target) !== "missing" || view.isNew(target);
  }

  return { matches: paths.filter(Boolean).sort(), blind, changed };
}
