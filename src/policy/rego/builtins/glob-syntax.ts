import { fail } from "./operands.js";

export type GlobNode =
  | { kind: "text"; text: string }
  | { kind: "*" | "**" | "?" }
  | { kind: "list"; negated: boolean; members: string }
  | { kind: "range"; negated: boolean; low: string; high: string }
  | { kind: "sequence"; nodes: GlobNode[] }
  | { kind: "choice"; branches: GlobNode[][] };

const RANGE = /\[(!?)(?<=!|(?!!))(.)-(.)\]/suy;
const LIST = /\[(!?)(?<=!|(?!!))(?!.-)((?:\\.|[^\\\]])+)\]/suy;
const WILDCARD = /\*\*|[*?]/y;
const TEXT = { outside: /(?:\\.?|[^\\?*[{])+/suy, inside: /(?:\\.?|[^\\?*[{},])+/suy };

const unescaped = (text: string) => text.replace(/\\(.?)/gsu, "$1");
const codeOf = (character: string) => character.codePointAt(0) ?? 0;

/** An unclosed brace is closed by the end of the pattern. */
export function parseGlob(pattern: string): GlobNode[] {
  if (/[\0\uFFFD]/.test(pattern)) fail();
  let at = 0;
  const take = (form: RegExp) => {
    form.lastIndex = at;
    const match = form.exec(pattern);
    at += match?.[0].length ?? 0;
    return match;
  };
  const bracket = (): GlobNode => {
    const [, mark, low, high = ""] = take(RANGE) ?? [];
    if (low) return codeOf(low) <= codeOf(high) ? { kind: "range", negated: mark === "!", low, high } : fail();
    const [, listMark, members = ""] = take(LIST) ?? fail();
    return { kind: "list", negated: listMark === "!", members: unescaped(members) };
  };
  const choice = (): GlobNode => {
    const branches = [];
    do {
      at++;
      branches.push(sequence("inside"));
    } while (pattern[at] === ",");
    at++;
    return { kind: "choice", branches };
  };
  const sequence = (place: keyof typeof TEXT): GlobNode[] => {
    const nodes: GlobNode[] = [];
    for (;;) {
      const text = unescaped(take(TEXT[place])?.[0] ?? "");
      if (text) nodes.push({ kind: "text", text });
      const wildcard = take(WILDCARD)?.[0];
      if (wildcard) nodes.push({ kind: wildcard as "*" | "**" | "?" });
      else if (pattern[at] === "[") nodes.push(bracket());
      else if (pattern[at] === "{") nodes.push(choice());
      else return nodes;
    }
  };
  return sequence("outside");
}

/** Moves what all branches begin or end with out of a choice, or gives nothing if they share no end. */
export function factored(branches: GlobNode[][]): GlobNode[] | undefined {
  const shortest = branches.reduce((a, b) => (b.length < a.length ? b : a));
  const shared = (index: number) => new Set(branches.map((nodes) => JSON.stringify(nodes.at(index)))).size === 1;
  let [left, right, leftOpen, rightOpen] = [0, 0, branches.length > 1, branches.length > 1];
  for (let step = 0; left + right < shortest.length && (leftOpen || rightOpen); step++) {
    leftOpen &&= shared(step);
    rightOpen &&= !(leftOpen && shortest.length - 1 - step <= step) && shared(-1 - step);
    [left, right] = [left + Number(leftOpen), right + Number(rightOpen)];
  }
  if (left + right === 0) return undefined;
  const middles = branches.map((nodes) => nodes.slice(left, nodes.length - right));
  const distinct = [...new Map(middles.map((nodes) => [JSON.stringify(nodes), nodes])).values()];
  const group = (nodes: GlobNode[] = []): GlobNode[] => (nodes.length > 0 ? [{ kind: "sequence", nodes }] : []);
  return [
    ...group(shortest.slice(0, left)),
    ...(distinct.length > 1 ? [{ kind: "choice", branches: distinct } as const] : group(distinct[0])),
    ...group(shortest.slice(shortest.length - right)),
  ];
}
