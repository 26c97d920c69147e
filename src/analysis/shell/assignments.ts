import type { ArrayValue, Assignment } from "unbash";
import type { Field } from "../field.js";
import { evaluateArithmeticText } from "./arithmetic.js";
import { checkArrayEnd, checkRawList } from "./parser-gaps.js";
import { type Expansion, joinPieces, knownPiece, type Piece, unknownPiece } from "./pieces.js";
import { UNKNOWN, type Variable } from "./state.js";
import { expandValue, expandWord } from "./words.js";

function pieceOf({ text, unknown, from }: Field): Piece {
  return unknown ? unknownPiece(text, false, from, unknown.prefix) : knownPiece(text, true, from);
}

/** The value that an assignment gives its variable. */
export function expandAssignment(node: Assignment, expansion: Expansion): Variable {
  if (node.index) evaluateArithmeticText(expandValue(node.index, expansion), expansion);
  if (node.value.type === "ArrayValue") {
    checkArrayEnd(node.value, expansion.scope);
    return expandArray(node, node.value, expansion);
  }
  checkRawList(node.value, expansion.scope);
  const value = expandValue(node.value, expansion);
  const { items: before, array, from } = expansion.state.variables.get(node.name) ?? UNKNOWN;
  // A tilde after a colon expands too.
  if (node.index || node.value.text.includes(":~") || (array && !before) || (node.append && expansion.scope.posix)) {
    return { items: undefined, array: array || Boolean(node.index), from: value.from };
  }
  const start = before ? before.slice(0, 1).map(pieceOf) : [unknownPiece(`$${node.name}`, false, from)];
  const first = node.append ? joinPieces([...start, pieceOf(value)], value.span) : value;
  expansion.scope.analysis.spend(node.append ? (first.from?.length ?? 0) / 16 : 0);
  const rest = before?.slice(1) ?? [];
  return { items: before?.[0]?.unknown?.many ? undefined : [first, ...rest], from: first.from };
}

function expandArray({ name, append }: Assignment, { elements }: ArrayValue, expansion: Expansion): Variable {
  const items = elements.flatMap((word) => expandWord(word, expansion));
  const keyed = elements.some((word) => word.text.startsWith("["));
  for (const item of keyed ? items : []) {
    const key = /^\[.*\]\+?=/s.exec(item.text)?.[0].replace(/\+?=$/, "");
    if (key) evaluateArithmeticText({ ...item, text: key }, expansion);
  }
  const before = append ? expansion.state.variables.get(name)?.items : [];
  expansion.scope.analysis.spend((before?.length ?? 0) / 256);
  const from = items.flatMap((item) => item.from ?? []);
  return { items: keyed ? undefined : before?.concat(items), array: true, from };
}
