// Where the parser's tree differs from bash's reading without an error. Each is reported or left unknown.
import type { Assignment, Word, WordPart } from "unbash";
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

/** Bash removes a backslash and a newline wherever they cut a parameter, and keeps them in `$'…'`. */
export function isCutByContinuation(part: Word | WordPart, next?: WordPart): boolean {
  switch (part.type) {
    case "SimpleExpansion":
      return next?.type === "Literal" && /^(?:\\\n)+\w/.test(next.text);
    case "ParameterExpansion":
    case "AnsiCQuoted":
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

/** The tree leaves out whatever follows the `)` of `a=(…)rest`. */
export function checkArrayEnd(node: Assignment, scope: Scope): void {
  if (node.value.end !== node.end || !node.text.endsWith(")")) reportUnrecognised(node, scope);
}
