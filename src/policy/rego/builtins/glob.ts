// OPA's answers depend on how its matcher (gobwas/glob 0.2.3) groups a pattern's parts, so they are grouped alike here.
import type { Value } from "../value.js";
import { anyOf, pivoted, row } from "./glob-compounds.js";
import { anyBut, literal, NOTHING, oneCharacter, type Part, star, wildcardRun } from "./glob-parts.js";
import { factored, type GlobNode, parseGlob } from "./glob-syntax.js";
import { bytesOf } from "./go-text.js";
import { type Builtins, cached, fail, text } from "./operands.js";

/** Neighbours as one part: wildcards with the same separators, or parts of fixed length. */
function merged(parts: Part[]): Part | undefined {
  const stops = parts[0]?.stops;
  if (stops && parts.every((part) => part.stops?.join("") === stops.join(""))) {
    const least = parts.filter(({ shape }) => shape === "one").length;
    return least === 0 ? star(stops) : wildcardRun(least, least === parts.length, stops);
  }
  return parts.every(({ length }) => length >= 0) ? row(parts) : undefined;
}

/** Merges the most parts, or the longest text, again and again. */
function mergedRuns(parts: Part[]): Part[] {
  let best: { part: Part; start: number; count: number } | undefined;
  for (let start = 0; start < parts.length; start++) {
    for (let count = parts.length - start; count > 1; count--) {
      const part = merged(parts.slice(start, start + count));
      const isLonger = part && best && best.part.length >= 0 && part.length > best.part.length;
      if (part && (!best || isLonger || count > best.count)) best = { part, start, count };
    }
  }
  return best ? mergedRuns(parts.toSpliced(best.start, best.count, best.part)) : parts;
}

/** The pivot is the last of the longest parts of fixed length, or else the first part. */
function joined(parts: Part[]): Part | undefined {
  const whole = parts.length <= 1 ? parts[0] : merged(parts);
  if (whole || parts.length === 0) return whole;
  const longest = Math.max(...parts.map(({ length }) => length));
  const at = longest < 0 ? 0 : parts.findLastIndex(({ length }) => length === longest);
  return pivoted(joined(parts.slice(0, at)), parts[at] ?? NOTHING, joined(parts.slice(at + 1)));
}

function compile(nodes: GlobNode[], separators: string[]): Part {
  const partOf = (node: GlobNode): Part => {
    switch (node.kind) {
      case "text":
        return literal(bytesOf(node.text));
      case "*":
        return star(separators);
      case "**":
        return star([]);
      case "?":
        return anyBut(separators);
      case "range":
        return oneCharacter((one) => node.negated !== (one >= bytesOf(node.low) && one <= bytesOf(node.high)));
      case "list": {
        const members = Array.from(node.members, bytesOf);
        if (node.negated) return anyBut(members);
        return members.length === 1 ? literal(members.join("")) : oneCharacter((one) => members.includes(one));
      }
      case "sequence":
        return compile(node.nodes, separators);
      case "choice": {
        const plain = node.branches.length === 1 ? node.branches[0] : factored(node.branches);
        return plain ? compile(plain, separators) : anyOf(node.branches.map((branch) => compile(branch, separators)));
      }
    }
  };
  return joined(mergedRuns(nodes.map(partOf))) ?? NOTHING;
}

/** `null` means no separators, and an empty array means a dot. */
function separatorsOf(value: Value): string[] {
  if (value === null) return [];
  const given = Array.isArray(value) ? value.map(text) : fail();
  return given.length === 0 ? ["."] : given.map((one) => (Array.from(one).length === 1 ? bytesOf(one) : fail()));
}

export function create(): Builtins {
  const compiled = cached((key) => {
    const [pattern, separators] = JSON.parse(key);
    return compile(parseGlob(pattern), separators);
  });
  return {
    "glob.match": (pattern, separators, whole) =>
      compiled(JSON.stringify([text(pattern), separatorsOf(separators)])).matches(bytesOf(text(whole))),
    "glob.quote_meta": (whole) => text(whole).replace(/[*?\\[\]{}]/g, "\\$&"),
  };
}
