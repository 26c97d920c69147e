import type { ParameterDefaultOperation, ParameterExpansionPart } from "unbash";
import { type Field, unknownField } from "../field.js";
import { checkEvaluated, evaluateArithmeticText } from "./arithmetic.js";
import {
  type ExpandOperand,
  type Expansion,
  joinPieces,
  knownPiece,
  numberPiece,
  type Piece,
  perhaps,
  takes,
  unknownPiece,
} from "./pieces.js";
import { dependsOnLocale, rewriter, sliceBounds } from "./rewrites.js";
import { mayDrop, placeOf } from "./scope.js";
import { setVariable } from "./set-variable.js";
import { DEFAULT_IFS, isNumeric, type State, UNKNOWN, type Variable } from "./state.js";

const VOLATILE = /^(?:_|REPLY|OPTARG|MAPFILE|PIPESTATUS|FUNCNAME|DIRSTACK|GROUPS|EPOCHREALTIME|BASH\w*|SHELLOPTS)$/;

const VALID = /^(?:[A-Za-z_]\w*|\d+|[-@*#?$!])$/;

type Items = readonly Field[];

function isCounted(items: Items | undefined): items is Items {
  return items?.every((item) => !item.unknown?.many) ?? false;
}

function lookUp(name: string, state: State): Variable {
  if (name === "@" || name === "*") return { items: state.args };
  if (name === "#")
    return { items: isCounted(state.args) ? [{ text: `${state.args.length}`, span: [0, 0] }] : undefined };
  if (name === "0") return { items: state.name && [state.name] };
  if (/^[1-9]\d*$/.test(name)) {
    const leading = state.args?.slice(0, Number(name));
    return { items: isCounted(leading) ? leading.slice(Number(name) - 1) : undefined };
  }
  const variable = state.variables.get(name);
  if (variable) return isNumeric(name) || VOLATILE.test(name) ? UNKNOWN : variable;
  return name === "PWD" && state.cwd !== undefined ? { items: [{ text: state.cwd, span: [0, 0] }] } : UNKNOWN;
}

export function knownText(name: string, state: State): string | undefined {
  const { items } = lookUp(name, state);
  return !items || items[0]?.unknown ? undefined : (items[0]?.text ?? "");
}

export function separators(state: State): string | undefined {
  const items = state.variables.get("IFS")?.items;
  return !items || items[0]?.unknown ? undefined : (items[0]?.text ?? DEFAULT_IFS);
}

export function integerPiece(text: string, quoted: boolean, state: State): Piece {
  return numberPiece(text, !quoted && /[\d-]/.test(separators(state) ?? "-"));
}

function piecesOfItem({ text, unknown, from }: Field, quoted: boolean, state: State): Piece[] {
  if (!unknown) return [knownPiece(text, quoted, from)];
  if (unknown.number) return [integerPiece(text, quoted, state)];
  const { prefix, many } = unknown;
  if (quoted || !text.startsWith(prefix)) return [unknownPiece(text, many || !quoted, from, prefix)];
  return [knownPiece(prefix, false), unknownPiece(text.slice(prefix.length), true, from)];
}

/** `all` is the `@` or `*` that asks for every item. */
function present(items: Items, all: string | undefined, quoted: boolean, { state, scope }: Expansion): Piece[] {
  const ifs = separators(state);
  scope.analysis.spend(items.length / 8);
  if (items.length === 0 && !all && state.options.has("nounset")) mayDrop(state, scope);
  let between: Piece = { text: "", kind: "break" };
  if (all === "*" && quoted) between = ifs === undefined ? unknownPiece(" ", false) : knownPiece(ifs.slice(0, 1), true);
  // Unquoted, the items are joined by the first separator and then split again.
  else if (!quoted && ifs !== DEFAULT_IFS && items.length > 1 && items.some((item) => /^$|^\W|\W$/.test(item.text))) {
    between = unknownPiece(" ", true);
  }
  const pieces = items.flatMap((item, i) => [...(i > 0 ? [between] : []), ...piecesOfItem(item, quoted, state)]);
  return pieces.length > 0 || all === "@" ? pieces : [knownPiece("", quoted)];
}

/** `$name` */
export function expandSimple(text: string, quoted: boolean, expansion: Expansion): Piece[] {
  const name = text.slice(1);
  const all = name === "@" || name === "*" ? name : undefined;
  const { items, from } = lookUp(name, expansion.state);
  if (items && all) return present(items, all, quoted, expansion);
  if (items && !items[0]?.unknown?.many) return present(items.slice(0, 1), all, quoted, expansion);
  return [
    isNumeric(name) ? integerPiece(text, quoted, expansion.state) : unknownPiece(text, name === "@" || !quoted, from),
  ];
}

/** Returns the pieces of `${x:-word}` and its kin, or nothing if they are the parameter's own. */
function expandDefault(
  { parameter, index, prefix, text }: ParameterExpansionPart,
  { operator, operand }: ParameterDefaultOperation,
  items: Items | undefined,
  expansion: Expansion,
  expand: () => Piece[],
): Piece[] | undefined {
  const span = placeOf(operand, expansion.scope);
  const sign = operator.at(-1);
  const filled = items?.some((item) => item.unknown?.number || (item.unknown?.prefix ?? item.text) !== "");
  const settled = items && (filled || (items.length < 2 && !items[0]?.unknown));
  const empty = !filled && (items?.length === 0 || operator[0] === ":");
  const pieces = settled && empty === (sign !== "+") ? expand() : perhaps(expansion, expand);
  if (sign === "?") return undefined;
  const taken = settled ? empty === (sign !== "+") : takes("defaults", expansion);
  if (sign === "=" && (taken || !settled)) {
    const value = taken ? joinPieces(pieces, span) : unknownField(text, span);
    if (/^\W|^\d/.test(parameter)) mayDrop(expansion.state, expansion.scope);
    else if (prefix) expansion.scope.analysis.collector.unknown("code", text, "it can set any variable", { span });
    else setVariable(parameter, { items: index ? undefined : [value] }, span, expansion);
    if (taken) return value.unknown ? pieces : [{ text: value.text, kind: "bare" }];
  }
  if (taken) return pieces;
  return settled ? (sign === "+" ? [] : undefined) : [unknownPiece(text, true)];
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
  const all = [parameter, part.index?.text].find((each) => each === "@" || each === "*");
  if (index && !all) evaluateArithmeticText(index, expansion);

  let { items, from } = lookUp(parameter, expansion.state);
  // These fail for a name, an offset or an operator that is not valid.
  const fails = operation?.type === "Default" ? operation.operator.endsWith("?") : operation?.type === "Transform";
  if (fails || prefix === "!" || !VALID.test(parameter) || (expansion.scope.posix && (index || operation)))
    mayDrop(expansion.state, expansion.scope);
  const indirect = prefix === "!" && !all && operation?.type !== "Names";
  if (indirect)
    for (const item of items ?? [unknownField(part.text, span)]) checkEvaluated({ ...item, span }, expansion.scope);
  if (prefix === "!") {
    const name = indirect && !index ? knownText(parameter, expansion.state) : undefined;
    items = name && /^\w+$/.test(name) ? lookUp(name, expansion.state).items : undefined;
  }
  if (items && !all) {
    const at = !index ? 0 : /^(?:0|[1-9]\d*)$/.test(index.text) ? Number(index.text) : undefined;
    const leading = at === undefined ? undefined : items.slice(0, at + 1);
    items = isCounted(leading) ? leading.slice(at) : undefined;
  }
  const unknown = [unknownPiece(part.text, all === "@" || prefix === "!" || !quoted, from ?? items?.[0]?.from)];
  const certain = items?.every((item) => !item.unknown) ? items : undefined;
  const text = certain && !dependsOnLocale(certain[0]?.text ?? "") ? (certain[0]?.text ?? "") : undefined;

  if (prefix === "#") {
    const size = all ? certain?.length : text?.length;
    return [size === undefined ? integerPiece(part.text, quoted, expansion.state) : knownPiece(`${size}`, quoted)];
  }
  if (operation?.type === "Default") {
    const pieces = expandDefault(part, operation, items, expansion, () => expand(operation.operand, quoted));
    if (pieces?.[0]?.text === part.text) return operation.operand.text.includes("@") ? pieces : unknown;
    const none = all === "@" && items?.length === 0 && operation.operator.endsWith("+");
    if (pieces?.length === 0) return none ? [] : [knownPiece("", quoted)];
    if (pieces)
      return quoted ? pieces.map((each) => (each.kind === "bare" ? { ...each, kind: "quoted" } : each)) : pieces;
  } else if (operation?.type === "Slice") {
    const [start, end] = perhaps(expansion, () => sliceBounds(operation, expansion, expand)) ?? [];
    // `$0` comes before the positional parameters.
    const first = parameter === all ? 1 : 0;
    if (start === undefined || end === undefined || start < first) items = undefined;
    else if (all)
      items = isCounted(items) && (first || items.length > 1) ? items.slice(start - first, end - first) : undefined;
    else items = text === undefined ? undefined : [{ text: text.slice(start, end), span }];
  } else if (operation) {
    const rewrite = perhaps(expansion, () => rewriter(operation, expansion, expand));
    const texts = rewrite && certain?.map((item) => ({ ...item, text: rewrite(item.text) }));
    items = texts?.every((item): item is Field => item.text !== undefined) ? texts : undefined;
  }
  return items ? present(items, all, quoted, expansion) : unknown;
}
