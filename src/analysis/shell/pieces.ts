import type { Word } from "unbash";
import type { Span } from "../facts.js";
import type { Field, Stream } from "../field.js";
import { deeper } from "../limits.js";
import { escapeWildcard } from "../wildcard.js";
import { widen } from "./possibilities.js";
import type { Scope } from "./scope.js";
import type { State } from "./state.js";

/** A stretch of a word after expansion, before it is split and globbed. */
export interface Piece {
  text: string;
  /** `bare` is an unquoted expansion, which is split and globbed. `break` separates the words of `"$@"`. */
  kind: "quoted" | "glob" | "bare" | "break";
  unknown?: Field["unknown"];
  from?: readonly number[];
  content?: Stream;
}

/** `defaults` takes the default of `${x:-default}` when `x` is unknown. `posix` knows no braces and no `$'…'`. */
export type Reading = "defaults" | "posix";

/** The expansion of one command's words. Expanding can assign, so `state` changes. */
export interface Expansion {
  state: State;
  scope: Scope;
  /** Which reading to take of words that have two. */
  reading?: Reading;
  /** The other readings that would give another result. */
  others?: Set<Reading>;
  /** Output process substitutions, which run once the command that writes to them is known. */
  readers?: ((stdin: Stream) => void)[];
}

export type ExpandOperand = (word: Word, quoted: boolean) => Piece[];

/** Notes that the word has this reading too, and tells whether it is the one being taken. */
export function takes(reading: Reading, expansion: Expansion): boolean {
  expansion.others?.add(reading);
  return expansion.reading === reading;
}

/** Expands words that the shell may skip, so what they assign becomes unknown. */
export function perhaps<T>(expansion: Expansion, expand: () => T): T {
  const before = expansion.state;
  const result = expand();
  expansion.state = widen(before, expansion.state);
  return result;
}

/** Expands words one level of nesting further in. */
export function nested<T>(expansion: Expansion, expand: () => T): T {
  const { scope } = expansion;
  expansion.scope = { ...scope, depth: deeper(scope.depth) };
  const result = expand();
  expansion.scope = scope;
  return result;
}

export function knownPiece(text: string, quoted: boolean, from?: readonly number[]): Piece {
  return { text, kind: quoted ? "quoted" : "bare", from };
}

export function unknownPiece(text: string, many: boolean, from?: readonly number[], prefix = ""): Piece {
  return { text, kind: "quoted", unknown: { prefix, many }, from };
}

/** An integer that is known only at run time. Only a changed `IFS` can split one. */
export function numberPiece(text: string, splits: boolean): Piece {
  return { text, kind: "quoted", unknown: { prefix: "", many: splits, number: !splits } };
}

/** Joins pieces into one field, with no splitting and no globbing. */
export function joinPieces(pieces: readonly Piece[], span: Span): Field {
  const field: Field = { text: "", span };
  let from: Set<number> | undefined;
  for (const piece of pieces) {
    if (piece.unknown) {
      field.unknown ??= { prefix: field.text + piece.unknown.prefix, many: false };
      field.unknown.many ||= piece.unknown.many;
    }
    field.text += piece.kind === "break" ? " " : piece.text;
    if (piece.from) {
      from ??= new Set();
      for (const index of piece.from) from.add(index);
    }
    if (piece.content) field.content = piece.content;
  }
  if (from) field.from = [...from];
  if (field.unknown && pieces.length === 1 && pieces[0]?.unknown?.number) field.unknown.number = true;
  return field;
}

/** The pieces as a shell pattern, in which quoted text matches only itself. */
export function patternOf(pieces: readonly Piece[]): string {
  return pieces.map((piece) => (piece.kind === "quoted" ? escapeWildcard(piece.text) : piece.text)).join("");
}

/** Word splitting: groups the pieces into words. `ifs` is undefined when it is unknown. */
export function splitPieces(pieces: readonly Piece[], ifs: string | undefined): Piece[][] {
  const words: Piece[][] = [];
  let word: Piece[] = [];
  let afterSpace = false;
  const finish = (): void => {
    if (word.length > 0) words.push(word);
    word = [];
  };
  for (const piece of pieces) {
    if (piece.kind === "break") {
      afterSpace = false;
      finish();
    } else if (piece.kind !== "bare") word.push(piece);
    else if (ifs === undefined) word.push(unknownPiece(piece.text, true, piece.from));
    else {
      let start = 0;
      for (let i = 0; i <= piece.text.length; i++) {
        const character = piece.text[i];
        if (character !== undefined && !ifs.includes(character)) continue;
        if (i > start) word.push({ ...piece, text: piece.text.slice(start, i) });
        start = i + 1;
        if (character === undefined) break;
        const space = " \t\n".includes(character);
        // A separator that is not white space ends a word even when the word is empty.
        if (!space && word.length === 0 && !afterSpace) word.push(knownPiece("", true));
        afterSpace = space && (afterSpace || word.length > 0);
        finish();
      }
    }
  }
  finish();
  return words;
}
