import type { Assignment } from "unbash";
import type { Field } from "../field.js";
import { judgeVariable } from "../programs/environment.js";
import { evaluateArithmeticText } from "./arithmetic.js";
import { type Expansion, joinPieces, knownPiece, type Piece, unknownPiece } from "./pieces.js";
import { assign, type Variable, withOption } from "./state.js";
import { expandValue, expandWord } from "./words.js";

function pieceOf({ text, unknown, from }: Field): Piece {
  return unknown ? unknownPiece(text, false, from, unknown.prefix) : knownPiece(text, true, from);
}

/** The value that an assignment gives its variable. */
export function expandAssignment(node: Assignment, expansion: Expansion): Variable {
  const before = expansion.state.variables.get(node.name)?.items;
  if (node.index) evaluateArithmeticText(expandValue(node.index, expansion), expansion);
  if (node.value.type === "ArrayValue") {
    const items = node.value.elements.flatMap((word) => expandWord(word, expansion));
    const keyed = node.value.elements.some((word) => word.text.startsWith("["));
    expansion.scope.analysis.spend(node.append ? (before?.length ?? 0) / 16 : 0);
    return { items: keyed ? undefined : node.append ? before?.concat(items) : items };
  }
  const value = expandValue(node.value, expansion);
  // A tilde after a colon expands too.
  if (node.index || node.value.text.includes(":~")) return { items: undefined, from: value.from };
  const start = before ? before.slice(0, 1).map(pieceOf) : [unknownPiece(`$${node.name}`, false)];
  const first = node.append ? joinPieces([...start, pieceOf(value)], value.span) : value;
  return { items: [first, ...(before?.slice(1) ?? [])], from: value.from };
}

/** Assigns a variable, and judges it if it is one that changes what programs run. */
export function setVariable(name: string, value: Variable, span: Field["span"], expansion: Expansion): void {
  const first = value.items?.[0];
  if (first && expansion.state.variables.get(name)?.special) evaluateArithmeticText(first, expansion);
  judgeVariable(name, first, span, expansion.state, expansion.scope);
  expansion.state = assign(expansion.state, name, value);
  if (name === "GLOBIGNORE")
    expansion.state = withOption(withOption(expansion.state, "dotglob", true), "uncertain", true);
}
