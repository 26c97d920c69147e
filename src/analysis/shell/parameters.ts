import type { ParameterExpansionPart, ParameterOperation, Word } from "unbash";
import { type Field, unknownField } from "../field.js";
import { matchesWildcard, wildcardTokens } from "../wildcard.js";
import { checkEvaluated, evaluateArithmeticText } from "./arithmetic.js";
import {
  type ExpandOperand,
  type Expansion,
  joinPieces,
  knownPiece,
  type Piece,
  patternOf,
  unknownPiece,
} from "./pieces.js";
import { placeOf } from "./scope.js";
import { assign, type State, type Variable } from "./state.js";

/** Parameters whose value the shell changes by itself, and which are always one number. */
const NUMERIC = /^(?:[?$!]|RANDOM|SRANDOM|SECONDS|LINENO|BASHPID|PPID|E?UID|EPOCHSECONDS|OPTIND)$/;
const VOLATILE = /^(?:_|REPLY|OPTARG|MAPFILE|PIPESTATUS|FUNCNAME|DIRSTACK|BASH_\w+)$/;

function lookUp(name: string, state: State): Variable {
  if (name === "@" || name === "*") return { items: state.args };
  if (name === "0") return { items: state.name && [state.name] };
  if (/^[1-9]\d*$/.test(name)) {
    const certain = state.args?.slice(0, Number(name)).every((arg) => !arg.unknown?.many);
    return { items: certain ? state.args?.slice(Number(name) - 1, Number(name)) : undefined };
  }
  if (name === "PWD" && state.cwd !== undefined && !state.variables.has(name)) {
    return { items: [{ text: state.cwd, span: [0, 0] }] };
  }
  return (NUMERIC.test(name) || VOLATILE.test(name) ? undefined : state.variables.get(name)) ?? { items: undefined };
}

export function knownText(name: string, state: State): string | undefined {
  const { items } = lookUp(name, state);
  return !items || items[0]?.unknown ? undefined : (items[0]?.text ?? "");
}

function piecesOfItems(items: readonly Field[], quoted: boolean, from?: readonly number[]): Piece[] {
  return items.flatMap((item, i): Piece[] => {
    const piece = item.unknown
      ? unknownPiece(item.text, item.unknown.many || !quoted, item.from ?? from, item.unknown.prefix)
      : knownPiece(item.text, quoted, item.from);
    return i === 0 ? [piece] : [{ text: "", kind: "break" }, piece];
  });
}

function present(items: readonly Field[], all: string | undefined, quoted: boolean, state: State): Piece[] {
  if (all === "@" || (all && !quoted)) return piecesOfItems(items, quoted);
  const ifs = knownText("IFS", state);
  const separator = ifs === undefined ? unknownPiece(" ", false) : knownPiece(ifs.slice(0, 1), true);
  const pieces = piecesOfItems(items, quoted).map((piece) => (piece.kind === "break" ? separator : piece));
  return pieces.length > 0 ? pieces : [knownPiece("", quoted)];
}

/** `$name` */
export function expandSimple(text: string, quoted: boolean, { state }: Expansion): Piece[] {
  const name = text.slice(1);
  const all = name === "@" || name === "*" ? name : undefined;
  if (name === "#" && state.args?.every((arg) => !arg.unknown?.many))
    return [knownPiece(`${state.args.length}`, quoted)];
  const { items, from } = lookUp(name, state);
  if (items) return present(all ? items : items.slice(0, 1), all, quoted, state);
  return [unknownPiece(text, name === "@" || !(quoted || name === "#" || NUMERIC.test(name)), from)];
}

/** `${…}` */
export function expandParameter(
  part: ParameterExpansionPart,
  quoted: boolean,
  expansion: Expansion,
  expand: ExpandOperand,
): Piece[] {
  const { parameter, prefix, operation } = part;
  const span = placeOf(part, expansion.scope);
  const index = part.index && joinPieces(expand(part.index, true), span);
  const all = [parameter, index?.text].find((each) => each === "@" || each === "*");
  if (index && !all) evaluateArithmeticText(index, expansion);

  let { items, from } = lookUp(parameter, expansion.state);
  if (prefix === "!") {
    const name = knownText(parameter, expansion.state);
    if (name) checkEvaluated({ text: name, span }, expansion);
    items = name && !index && operation?.type !== "Names" ? lookUp(name, expansion.state).items : undefined;
  }
  if (items && !all) {
    const at = !index ? 0 : /^(?:0|[1-9]\d*)$/.test(index.text) ? Number(index.text) : undefined;
    items = at === undefined || items.some((item) => item.unknown?.many) ? undefined : items.slice(at, at + 1);
  }
  const unknown = [unknownPiece(part.text, prefix !== "#" && (all === "@" || !quoted), from ?? items?.[0]?.from)];
  const certain = items?.every((item) => !item.unknown) ? items : undefined;

  if (prefix === "#") {
    const size = all ? certain?.length : certain && Array.from(certain[0]?.text ?? "").length;
    return size === undefined ? unknown : [knownPiece(String(size), quoted)];
  }
  if (operation?.type === "Default") {
    const operand = expand(operation.operand, quoted);
    const sign = operation.operator.at(-1);
    if (!certain && sign !== "?") expansion.sawDefault = true;
    const empty = certain?.every((item) => item.text === "") && (certain.length === 0 || operation.operator[0] === ":");
    const takeOperand = certain ? empty === (sign !== "+") : expansion.takeDefaults && sign !== "?";
    if (sign === "=" && (takeOperand || !certain)) {
      const value = takeOperand ? joinPieces(operand, span) : unknownField(part.text, span);
      expansion.state = assign(expansion.state, parameter, { items: [value] });
    }
    if (takeOperand) return operand.length > 0 ? operand : [knownPiece("", quoted)];
    if (!certain) return unknown;
    return present(sign === "+" ? [] : certain, all, quoted, expansion.state);
  }
  if (operation) {
    const rewrite = rewriter(operation, expansion, expand, Boolean(all));
    const texts = rewrite && certain?.map((item) => ({ ...item, text: rewrite(item.text) }));
    items = texts?.every((item): item is Field => item.text !== undefined) ? texts : undefined;
  }
  return items ? present(items, all, quoted, expansion.state) : unknown;
}

type Rewrite = (text: string) => string | undefined;

/** Expands the operation's own words, which may run commands, and returns what it does to a value if that is known. */
function rewriter(
  operation: ParameterOperation,
  expansion: Expansion,
  expand: ExpandOperand,
  all: boolean,
): Rewrite | undefined {
  const { analysis } = expansion.scope;
  const span = placeOf(operation, expansion.scope);
  const matcher = (word: Word): ((text: string) => boolean) | undefined => {
    const pieces = expand(word, false);
    if (pieces.some((piece) => piece.unknown)) return undefined;
    const tokens = wildcardTokens(patternOf(pieces));
    return (text) => {
      analysis.spend((text.length * tokens.length) / 256);
      return matchesWildcard(tokens, text);
    };
  };
  switch (operation.type) {
    case "Remove": {
      const matches = matcher(operation.operand);
      return matches && ((text) => remove(text, operation.operator, matches));
    }
    case "Replace": {
      const matches = matcher(operation.pattern);
      const by = joinPieces(expand(operation.replacement, false), span);
      const plain = !by.unknown && !/[&\\]/.test(by.text) && operation.pattern.text !== "";
      return matches && plain ? (text) => replace(text, operation.operator, matches, by.text) : undefined;
    }
    case "Slice": {
      const [start, length] = [operation.offset, operation.length].map((word) => {
        const field = word && joinPieces(expand(word, true), span);
        if (field) evaluateArithmeticText(field, expansion);
        return field && (/^\s*(?:0|[1-9]\d*)$/.test(field.text) ? Number(field.text) : Number.NaN);
      });
      if (all || Number.isNaN(start) || Number.isNaN(length)) return undefined;
      return (text) => Array.from(text).slice(start).slice(0, length).join("");
    }
    case "CaseModification": {
      if (operation.operand && expand(operation.operand, false).length > 0) return undefined;
      const change = (text: string): string =>
        operation.operator[0] === "^" ? text.toUpperCase() : text.toLowerCase();
      return (text) => (operation.operator.length === 2 ? change(text) : change(text.slice(0, 1)) + text.slice(1));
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
