import type { Word, WordPart } from "unbash";
import { deeper, type Spend } from "../limits.js";

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.([-+]?\d+))?$/;

/** A bare `{`, `,` or `}` is a token of its own. Quoted text and expansions are single tokens that hide theirs. */
function tokensOf(parts: readonly WordPart[]): string[] {
  return parts.flatMap((part) => {
    if (part.type === "Literal") return bareTokens(part.text);
    if (part.type !== "BraceExpansion") return part.text;
    return part.parts ? ["{", ...tokensOf(part.parts), "}"] : bareTokens(part.text);
  });
}

function bareTokens(text: string): string[] {
  return text.match(/[{},]|(?:\\.?|[^\\{},])+/gs) ?? [];
}

function sequence(text: string, spend: Spend): string[] | undefined {
  const [match, low, high = "", lowLetter = "", highLetter = "", by] = SEQUENCE.exec(text) ?? [];
  if (!match) return undefined;
  const [first, last] = low ? [Number(low), Number(high)] : [lowLetter.charCodeAt(0), highLetter.charCodeAt(0)];
  const step = (Math.abs(Number(by ?? 1)) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  spend(length / 4);
  const width = low && (/^-?0\d/.test(low) || /^-?0\d/.test(high)) ? Math.max(low.length, high.length) : 0;
  return Array.from({ length }, (_, i) => {
    const value = first + i * step;
    if (!low) return String.fromCharCode(value).replace(/\W/, "\\$&");
    return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  });
}

/** The source text of each word that brace expansion makes. As in bash, this comes before any other expansion. */
export function expandBraces(word: Word, spend: Spend): string[] {
  const tokens = tokensOf(word.parts ?? []);
  const groups = new Map<number, number[]>();
  const open: number[][] = [];
  tokens.forEach((token, i) => {
    if (token === "{") open.push([i]);
    else if (token === ",") open.at(-1)?.push(i);
    else if (token === "}") {
      const marks = open.pop();
      if (marks) groups.set(marks[0] ?? 0, [...marks, i]);
    }
  });

  function choicesAt(start: number, depth: number): string[] | undefined {
    const marks = groups.get(start);
    if (!marks) return undefined;
    if (marks.length === 2) return marks[1] === start + 2 ? sequence(tokens[start + 1] ?? "", spend) : undefined;
    return marks.slice(1).flatMap((end, i) => expand((marks[i] ?? 0) + 1, end, deeper(depth)));
  }

  function expand(start: number, end: number, depth: number): string[] {
    let words = [""];
    for (let i = start; i < end; i++) {
      const choices = choicesAt(i, depth);
      const endings = choices ?? [tokens[i] ?? ""];
      spend((words.length * endings.length) / 8);
      words = words.flatMap((each) => endings.map((ending) => each + ending));
      if (choices) i = groups.get(i)?.at(-1) ?? i;
    }
    return words;
  }

  return expand(0, tokens.length, 0);
}
