import type { Word, WordPart } from "unbash";
import { deeper, MAX_EXPANSIONS, type Spend, tooMany } from "../limits.js";

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.([-+]?\d+))?$/;

/** A bare `{`, `,`, `..` or `}` is a token of its own. Quoted text and expansions are single tokens that hide theirs. */
function tokensOf(parts: readonly (Word | WordPart)[]): string[] {
  return parts.flatMap((part) => {
    if (part.type === "Glob" && part.parts) return ["[", ...tokensOf(part.parts), "]"];
    if (part.type === "BraceExpansion" && part.parts) return ["{", ...tokensOf(part.parts), "}"];
    if (part.type !== "Word" && part.type !== "Literal" && part.type !== "BraceExpansion") return part.text;
    return part.text.match(/[{},]|\.\.?|\\.?|[^\\{},.]+/gs) ?? [];
  });
}

function sequence(text: string, spend: Spend): string[] | undefined {
  const [match, low, high = "", lowLetter = "", highLetter = "", by] = SEQUENCE.exec(text) ?? [];
  if (!match) return undefined;
  const [first, last] = low ? [Number(low), Number(high)] : [lowLetter.charCodeAt(0), highLetter.charCodeAt(0)];
  const step = (Math.abs(Number(by ?? 1)) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length <= MAX_EXPANSIONS)) throw tooMany();
  spend(length / 4);
  const width = low && (/^-?0\d/.test(low) || /^-?0\d/.test(high)) ? Math.max(low.length, high.length) : 0;
  return Array.from({ length }, (_, i) => {
    const value = first + i * step;
    if (!low) return String.fromCharCode(value).replace(/\W/, "\\$&");
    return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  });
}

/** The commas and the closing brace of the group that opens at `start`. A `}` before any `,` or `..` is plain text. */
function groupAt(tokens: readonly string[], start: number, end: number, spend: Spend): number[] | undefined {
  const marks: number[] = [];
  let [level, closable] = [0, false];
  for (let i = start + 1; i < end; i++) {
    const token = tokens[i];
    spend(1 / 16);
    if (token === "{") level++;
    else if (level > 0) level -= token === "}" ? 1 : 0;
    else if (token === "}" && closable) return [...marks, i];
    else if (token === "," || (token === ".." && tokens[i + 1] !== "}")) closable = true;
    if (level === 0 && token === ",") marks.push(i);
  }
  return undefined;
}

/**
 * The source text of each word that brace expansion makes, or nothing if the word has no group.
 * As in bash, this comes before any other expansion.
 */
export function expandBraces(word: Word, spend: Spend): string[] | undefined {
  if (!word.text.includes("{") || !/,|\.\./.test(word.text)) return undefined;
  const tokens = tokensOf(word.parts ?? [word]);

  function choices(start: number, marks: readonly number[], depth: number): string[] {
    const inside = marks.length > 1 ? "," : tokens.slice(start + 1, marks[0]).join("");
    if (!inside.replace(/\\./gs, "").includes(",")) return sequence(inside, spend) ?? [`{${inside}}`];
    return marks.flatMap((end, i) => expand((marks[i - 1] ?? start) + 1, end, deeper(depth)));
  }

  function expand(start: number, end: number, depth: number): string[] {
    let words = [""];
    let [plain, fresh] = ["", start];
    for (let i = start; i < end; i++) {
      const placeholder = tokens[i + 1] === "}" && (i === fresh || /^\\\s/.test(tokens[i - 1] ?? ""));
      const marks = tokens[i] === "{" && !placeholder ? groupAt(tokens, i, end, spend) : undefined;
      if (!marks) {
        plain += tokens[i];
        continue;
      }
      const endings = choices(i, marks, depth);
      if (words.length * endings.length > MAX_EXPANSIONS) throw tooMany();
      spend((words.length * endings.length) / 8);
      words = words.flatMap((each) => endings.map((ending) => each + plain + ending));
      i = marks.at(-1) ?? i;
      [plain, fresh] = ["", i + 1];
    }
    return words.map((each) => each + plain);
  }

  const words = tokens.includes("{") ? expand(0, tokens.length, 0) : undefined;
  return words?.length === 1 && words[0] === word.text ? undefined : words;
}
