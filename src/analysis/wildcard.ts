const CLASSES = new Map(
  Object.entries({
    alpha: "\\p{L}",
    alnum: "\\p{L}\\p{N}",
    digit: "0-9",
    lower: "\\p{Ll}",
    upper: "\\p{Lu}",
    space: "\\s",
    blank: " \\t",
    punct: "!-\\/:-@\\[-`\\{-~",
    xdigit: "0-9A-Fa-f",
    word: "\\w",
    cntrl: "\\p{Cc}",
    graph: "!-~",
    print: " -~",
  }),
);

const TOKEN = /\\(.)|(\*+)|(\?)|\[([!^]?)((?:\]|(?!\]))(?:\[:\w+:\]|\\.|[^\]]){0,256})\]|(.)/gsu;
const MEMBER = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu;

export const STAR = Symbol("*");

/** `STAR`, a literal character, or a class of characters. */
export type WildcardToken = typeof STAR | string | RegExp;

export function escapeWildcard(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

function codePoint(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function characterClass(negated: boolean, members: string): RegExp {
  const body = members.replace(MEMBER, (_all, name?: string, low = "", high?: string) => {
    if (name) return CLASSES.get(name) ?? "";
    if (high === undefined) return codePoint(low);
    return low.codePointAt(0) <= (high.codePointAt(0) ?? 0) ? `${codePoint(low)}-${codePoint(high)}` : "";
  });
  return new RegExp(`[${negated ? "^" : ""}${body}]`, "u");
}

/** Splits a shell pattern: `*`, `?`, `[…]`, and a backslash to quote. */
export function wildcardTokens(pattern: string): WildcardToken[] {
  return Array.from(pattern.matchAll(TOKEN), ([, quoted, star, any, negated, members, plain]) => {
    if (star) return STAR;
    if (any) return /[\s\S]/u;
    return members === undefined ? (quoted ?? plain ?? "") : characterClass(Boolean(negated), members);
  });
}

/** Matches without a regular expression's backtracking, so no pattern takes longer than length × length. */
export function matchesWildcard(tokens: readonly WildcardToken[], text: string): boolean {
  const characters = Array.from(text);
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < characters.length) {
    const token = tokens[next];
    const character = characters[at] ?? "";
    if (token === STAR) {
      [star, resume] = [next++, at];
    } else if (typeof token === "string" ? token === character : token?.test(character)) {
      at++;
      next++;
    } else if (star >= 0) {
      [next, at] = [star + 1, ++resume];
    } else {
      return false;
    }
  }
  while (tokens[next] === STAR) next++;
  return next === tokens.length;
}

/** The text of a pattern that has no wildcard. */
export function literalOf(tokens: readonly WildcardToken[]): string | undefined {
  return tokens.every((token) => typeof token === "string") ? tokens.join("") : undefined;
}
