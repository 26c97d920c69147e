import { bothEnds, type Found, infix, type Part, prefix, startsOf, suffix } from "./glob-parts.js";

/** Alternatives. Those of varying length that come first do not count towards the length. */
export function anyOf(parts: Part[]): Part {
  const lengths = parts.slice(parts.findIndex(({ length }) => length >= 0)).map(({ length }) => length);
  return {
    length: new Set(lengths).size === 1 ? (lengths[0] ?? -1) : -1,
    matches: (bytes) => parts.some((part) => part.matches(bytes)),
    find(bytes) {
      const found = parts.map((part) => part.find(bytes)).filter((one) => one !== undefined);
      const start = Math.min(...found.map(([at]) => at));
      return found.length > 0 ? [start, found.flatMap(([at, all]) => (at === start ? all : []))] : undefined;
    },
  };
}

/** Parts of fixed length, side by side. Each is given only the first byte of its last character. */
export function row(parts: Part[]): Part {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const startsWithRow = (bytes: string) => {
    let rest = bytes;
    return parts.every((part) => {
      const starts = startsOf(part.length > 0 ? rest.slice(0, part.length * 4) : rest);
      const end = (starts.at(part.length - 1) ?? Infinity) + 1;
      const taken = rest.slice(0, end);
      rest = rest.slice(end);
      return starts.length >= part.length && part.matches(taken);
    });
  };
  return {
    length,
    matches: (bytes) => startsOf(bytes).length === length && startsWithRow(bytes),
    find(bytes) {
      const start = startsOf(bytes).find((at) => bytes.length - at >= length && startsWithRow(bytes.slice(at)));
      return start === undefined ? undefined : [start, [length]];
    },
  };
}

function simplified(left: Part | undefined, text: string, right: Part | undefined): Part | undefined {
  const isStar = (part?: Part) => part?.shape === "star" || part?.shape === "anything";
  if (left?.shape === "anything" && right?.shape === "anything") return infix(text);
  if (!right && isStar(left)) return suffix(text, left?.stops ?? []);
  if (!left && isStar(right)) return prefix(text, right?.stops ?? []);
  if (!left && right?.shape === "suffix") return bothEnds(text, right.text ?? "");
  return !right && left?.shape === "prefix" ? bothEnds(left.text ?? "", text) : undefined;
}

/** Searches for the pivot, and matches what lies on either side of it. It cannot itself be searched for. */
export function pivoted(left: Part | undefined, pivot: Part, right: Part | undefined): Part {
  const simple = pivot.shape === "text" ? simplified(left, pivot.text ?? "", right) : undefined;
  if (simple) return simple;
  const lengths = [left?.length ?? 0, pivot.length, right?.length ?? 0];
  const length = lengths.includes(-1) ? -1 : lengths.reduce((a, b) => a + b);
  const fits = (part: Part | undefined, bytes: string) => (part ? part.matches(bytes) : bytes === "");
  const matches = (bytes: string) => {
    const limit = bytes.length - Math.max(right?.length ?? 0, 0);
    for (let from = Math.max(left?.length ?? 0, 0); from < limit && length <= bytes.length; ) {
      const found: Found = pivot.find(bytes.slice(from, limit));
      if (!found) return false;
      const at = from + found[0];
      if (fits(left, bytes.slice(0, at)) && found[1].some((size) => fits(right, bytes.slice(at + size)))) return true;
      from = at + (startsOf(bytes.slice(at, at + 5))[1] ?? bytes.length);
    }
    return false;
  };
  return { length, matches, find: () => undefined };
}
