// Where the parser's tree differs from bash's reading without an error. Each is reported or left unknown.
import type { ArrayValue, Word, WordPart } from "unbash";
import type { Field } from "../field.js";
import { placeOf, type Scope } from "./scope.js";

const SPLIT_ARITHMETIC = /^\$?\((?:\\\n)+\(/;

export function reportUnrecognised(node: { pos: number; end: number; text?: string }, scope: Scope): void {
  const origin = { span: placeOf(node, scope) };
  scope.analysis.collector.unknown("program", node.text ?? "", "this syntax is not recognised", origin);
}

export function reportRereading({ text, span }: Field, { analysis }: Scope): void {
  analysis.collector.unknown("program", text, "it can change how later words are read", { span });
}

/** Bash removes a backslash and a newline wherever they cut a parameter or a pattern, and keeps them in `$'…'`. */
export function isMisread(part: Word | WordPart, next?: WordPart): boolean {
  switch (part.type) {
    case "SimpleExpansion":
      return next?.type === "Literal" && /^(?:\\\n)+\w/.test(next.text);
    case "ParameterExpansion":
      // In a here-document, quotes inside the braces do not end a name.
      return part.text.includes("\\\n") || /\$\w+"+\w/.test(part.text);
    case "AnsiCQuoted":
    case "Glob":
      return part.text.includes("\\\n");
    case "Literal":
    case "Word":
      return part.text.includes("$\\\n");
    default:
      return false;
  }
}

/** Two parentheses with a continuation between them open arithmetic, not a subshell. */
export function checkParentheses(node: { pos: number; end: number }, scope: Scope): void {
  if (SPLIT_ARITHMETIC.test(scope.source.slice(node.pos, node.end))) reportUnrecognised(node, scope);
}

/** The tree takes `a=(…)rest` for an array if it happens to end with a parenthesis. */
export function checkArrayEnd(node: ArrayValue, scope: Scope): void {
  const gaps = node.elements.map(({ pos }, i) => scope.source.slice(node.elements[i - 1]?.end ?? node.pos, pos));
  if (gaps.some((gap) => gap.replace(/#.*/g, "").includes(")"))) reportUnrecognised(node, scope);
}

/** Otherwise it leaves `(…)rest` as raw text, and likewise `a=(…)` after `eval` or `let`. */
export function checkRawList(word: Word, scope: Scope): void {
  if (/^(?:[\w[\]+]+=)?\(.*[$`'"\\<>]/s.test(word.text)) reportUnrecognised(word, scope);
}
