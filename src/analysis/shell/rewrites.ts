import type { ParameterOperation, ParameterSliceOperation, Word } from "unbash";
import { matchesWildcard, wildcardTokens } from "../wildcard.js";
import { evaluateArithmeticText } from "./arithmetic.js";
import { type ExpandOperand, type Expansion, joinPieces, patternOf } from "./pieces.js";
import { placeOf } from "./scope.js";

/** Matching tries every cut of the value, so a longer one is left unknown. */
const MAX_REMOVED = 1024;
const MAX_REPLACED = 128;

/** Whether a character of the text counts as one or as several bytes. */
export function dependsOnLocale(text: string): boolean {
  return /[^\0-\x7f]/.test(text);
}

/** The start and end of `${x:start:length}`, if both are plain numbers. */
export function sliceBounds(
  { offset, length }: ParameterSliceOperation,
  expansion: Expansion,
  expand: ExpandOperand,
): [number, number] | undefined {
  const [start = Number.NaN, count = Number.POSITIVE_INFINITY] = [offset, length].map((word) => {
    const field = word && joinPieces(expand(word, true), placeOf(word, expansion.scope));
    if (field) evaluateArithmeticText(field, expansion);
    return field && (/^\s*(?:0|[1-9]\d*)$/.test(field.text) ? Number(field.text) : Number.NaN);
  });
  return Number.isNaN(start + count) ? undefined : [start, start + count];
}

type Rewrite = (text: string) => string | undefined;

/** Expands the operation's own words, which may run commands, and returns what it does to a value if that is known. */
export function rewriter(
  operation: ParameterOperation,
  expansion: Expansion,
  expand: ExpandOperand,
): Rewrite | undefined {
  const { analysis } = expansion.scope;
  const span = placeOf(operation, expansion.scope);
  const matcher = (word: Word): ((text: string) => boolean) | undefined => {
    const pieces = expand(word, false);
    const pattern = patternOf(pieces);
    const altered = ["nocasematch", "uncertain"].some((option) => expansion.state.options.has(option));
    if (altered || pieces.some((piece) => piece.unknown) || /[?*+@!]\(/.test(pattern)) return undefined;
    const tokens = wildcardTokens(pattern);
    return (text) => {
      analysis.spend((16 + text.length * tokens.length) / 1024);
      return matchesWildcard(tokens, text);
    };
  };
  switch (operation.type) {
    case "Remove": {
      const matches = matcher(operation.operand);
      return matches && ((text) => (text.length > MAX_REMOVED ? undefined : remove(text, operation.operator, matches)));
    }
    case "Replace": {
      const matches = matcher(operation.pattern);
      const by = joinPieces(expand(operation.replacement, false), span);
      if (!matches || by.unknown || /[&\\]/.test(by.text) || operation.pattern.text === "") return undefined;
      return (text) => {
        if (text.length > MAX_REPLACED) return undefined;
        analysis.spend((text.length * by.text.length) / 256);
        return replace(text, operation.operator, matches, by.text);
      };
    }
    case "CaseModification": {
      if (operation.operand && expand(operation.operand, false).length > 0) return undefined;
      const change = (text: string): string =>
        operation.operator[0] === "^" ? text.toUpperCase() : text.toLowerCase();
      const convert = (text: string): string =>
        operation.operator.length === 2 ? change(text) : change(text.slice(0, 1)) + text.slice(1);
      return (text) => (dependsOnLocale(text) ? undefined : convert(text));
    }
    case "Transform":
    case "Unknown":
      if (operation.type === "Unknown" || operation.operand.text === "P") {
        analysis.collector.unknown("program", "${…}", "this expansion can run commands", { span });
      }
      return undefined;
    default:
      return undefined;
  }
}

function remove(text: string, operator: string, matches: (text: string) => boolean): string {
  for (let step = 0; step <= text.length; step++) {
    const length = operator.length === 2 ? text.length - step : step;
    const cut = operator[0] === "#" ? length : text.length - length;
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (matches(operator[0] === "#" ? head : tail)) return operator[0] === "#" ? tail : head;
  }
  return text;
}

function replace(text: string, operator: string, matches: (text: string) => boolean, by: string): string | undefined {
  if (matches("")) return undefined;
  let result = "";
  for (let start = 0; start < text.length; ) {
    let end = text.length;
    while (end > start && !matches(text.slice(start, end))) end = operator === "/%" ? start : end - 1;
    if (end > start && operator !== "//") return result + by + text.slice(end);
    if (operator === "/#") return text;
    result += end > start ? by : text[start];
    start = Math.max(end, start + 1);
  }
  return result;
}
