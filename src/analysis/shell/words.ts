import { type ArithmeticExpression, type ParsedScript, parse, type Word, type WordPart } from "unbash";
import type { Field, Stream } from "../field.js";
import { Unreadable } from "../limits.js";
import { evaluateArithmetic } from "./arithmetic.js";
import { expandBraces } from "./braces.js";
import { expandGlob } from "./globs.js";
import { expandParameter, expandSimple, knownText } from "./parameters.js";
import { type Expansion, joinPieces, knownPiece, type Piece, patternOf, splitPieces, unknownPiece } from "./pieces.js";
import { placeOf, sharedStdin, subshell } from "./scope.js";

const TILDE = /^([A-Za-z_]\w*=)?~([^/:\\]*)(?=[/:]|$)/;

type Place = { pos: number; end: number };

/** Judges the script of a substitution and returns what it prints. */
function substitute(script: ParsedScript | undefined, at: Place, expansion: Expansion, stdin?: Stream): Stream {
  const { scope, state } = expansion;
  if (!script) throw new Unreadable("syntax", "a substitution could not be parsed", placeOf(at, scope));
  const writers = new Set<number>();
  const anchor = script.source === undefined ? scope.anchor : placeOf(at, scope);
  const inner = subshell(scope, { writers, anchor, stdin: stdin ?? sharedStdin(scope) });
  return { text: scope.analysis.walk(script, [state], inner).output, from: [...writers] };
}

export function expandArithmetic(expression: ArithmeticExpression | undefined, expansion: Expansion): void {
  evaluateArithmetic(expression, expansion, {
    parts: (parts) => joinPieces(expandParts(parts, true, expansion), [0, 0]),
    script: (script, at) => substitute(script, at, expansion),
  });
}

function expandPart(part: WordPart, quoted: boolean, expansion: Expansion): Piece[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [knownPiece(part.value, true)];
    case "AnsiCQuoted":
      return [knownPiece(part.value.replace(/\0.*/s, ""), true)];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.length === 0 ? [knownPiece("", true)] : expandParts(part.parts, true, expansion);
    case "Glob": {
      const mark = (text: string): Piece => ({ text, kind: quoted ? "quoted" : "glob" });
      if (!part.parts) return [mark(part.text)];
      const members = part.parts.flatMap((each) =>
        each.type === "Literal" ? mark(each.text) : expandPart(each, quoted, expansion),
      );
      return [mark("["), ...members, mark("]")];
    }
    case "BraceExpansion":
      if (!part.parts) return [knownPiece(part.text, true)];
      return [knownPiece("{", true), ...expandParts(part.parts, quoted, expansion), knownPiece("}", true)];
    case "ExtendedGlob":
      expandParts(part.parts ?? [], quoted, expansion);
      return [unknownPiece(part.text, !quoted)];
    case "SimpleExpansion":
      return expandSimple(part.text, quoted, expansion);
    case "ParameterExpansion":
      return expandParameter(part, quoted, expansion, (word, inQuotes) => expandOperand(word, inQuotes, expansion));
    case "ArithmeticExpansion":
      expandArithmetic(part.expression, expansion);
      return [unknownPiece(part.text, false)];
    case "CommandExpansion": {
      const { text, from } = substitute(part.script, part, expansion);
      if (text === undefined) return [unknownPiece(part.text, !quoted, from)];
      let end = text.length;
      while (text[end - 1] === "\n") end--;
      return [knownPiece(text.slice(0, end), quoted, from)];
    }
    case "ProcessSubstitution": {
      const run = (stdin?: Stream): Stream => substitute(part.script, part, expansion, stdin);
      const deferred = part.operator === ">" && expansion.readers?.push(run);
      const content = deferred ? { from: [] } : run();
      return [{ ...unknownPiece(part.text, false, content.from, "/dev/fd/"), content }];
    }
    default: {
      const unrecognised: Place & { text: string } = part;
      const origin = { span: placeOf(unrecognised, expansion.scope) };
      expansion.scope.analysis.collector.unknown("program", unrecognised.text, "this syntax is not recognised", origin);
      return [unknownPiece(unrecognised.text, true)];
    }
  }
}

export function expandParts(parts: readonly WordPart[], quoted: boolean, expansion: Expansion): Piece[] {
  const pieces = parts.flatMap((part) => expandPart(part, quoted, expansion));
  for (const piece of pieces) expansion.scope.analysis.spend(piece.text.length / 64);
  return pieces;
}

/** The word inside `${x:-word}`. Unquoted, its literal text is split like the rest of the expansion. */
function expandOperand(word: Word, quoted: boolean, expansion: Expansion): Piece[] {
  if (word.text === "") return [];
  const spaced =
    !quoted &&
    (word.parts ?? [word]).some((part) => "value" in part && part.type !== "SingleQuoted" && /\s/.test(part.text));
  const pieces = expandPieces(word, quoted, expansion);
  if (!spaced) return pieces;
  const { text, from } = joinPieces(pieces, [0, 0]);
  return [word.parts || word.text.includes("\\") ? unknownPiece(text, true, from) : knownPiece(text, false)];
}

function expandPieces(word: Word, quoted: boolean, expansion: Expansion): Piece[] {
  const pieces = word.parts ? expandParts(word.parts, quoted, expansion) : [knownPiece(word.value, true)];
  const first = word.parts?.[0] ?? word;
  const tilde = !quoted && (first.type === "Word" || first.type === "Literal") && TILDE.exec(first.text);
  if (!tilde || (tilde[0] === first.text && first.text !== word.text)) return pieces;
  const [whole, name = "", user] = tilde;
  const variable = user === "" ? "HOME" : user === "+" ? "PWD" : user === "-" ? "OLDPWD" : undefined;
  const home = variable && knownText(variable, expansion.state);
  const folder = home ? knownPiece(home, true) : unknownPiece(`~${user}`, false);
  return [knownPiece(name, true), folder, knownPiece(first.value.slice(whole.length), true), ...pieces.slice(1)];
}

/** Expands a word where the shell neither splits nor globs: an assignment, a here-string, a `case` word. */
export function expandValue(word: Word, expansion: Expansion): Field {
  const field = joinPieces(expandPieces(word, false, expansion), placeOf(word, expansion.scope));
  if (field.unknown) field.unknown.many = false;
  return field;
}

/** Expands a word into the arguments that it becomes. */
export function expandWord(word: Word, expansion: Expansion): Field[] {
  const { scope } = expansion;
  const span = placeOf(word, scope);
  scope.analysis.spend(0.5);
  if (!word.parts && !word.text.includes("~")) return [{ text: word.value, span }];
  if (!word.parts?.some((part) => part.type === "BraceExpansion")) return expandUnbraced(word, expansion);

  expansion.scope = { ...scope, anchor: span };
  const fields = expandBraces(word, scope.analysis.spend).flatMap((text): Field[] => {
    scope.analysis.spend(0.5 + text.length / 64);
    if (/^[\w./,:=+@%-]+$/.test(text)) return [{ text, span }];
    const command = parse(`: ${text.replace(/^#/, "\\#")}`).commands[0]?.command;
    const args = command?.type === "Command" ? command.args : [];
    return args.flatMap((each) => (each.type === "Word" ? expandUnbraced(each, expansion) : []));
  });
  expansion.scope = scope;
  return fields;
}

function expandUnbraced(word: Word, expansion: Expansion): Field[] {
  const { analysis } = expansion.scope;
  const span = placeOf(word, expansion.scope);
  const pieces = expandPieces(word, false, expansion);
  const { state } = expansion;
  const unset = state.variables.get("IFS")?.items?.length === 0;
  return splitPieces(pieces, unset ? " \t\n" : knownText("IFS", state)).flatMap((group) => {
    const field = joinPieces(group, span);
    const globs = group.some((piece) => piece.kind === "glob" || (piece.kind === "bare" && /[*?[]/.test(piece.text)));
    if (!globs || (state.options.has("noglob") && !state.options.has("uncertain"))) return field;
    if (field.unknown) {
      const prefix = field.unknown.prefix.replace(/[*?[].*/s, "");
      return { ...field, paths: !field.unknown.many, unknown: { prefix, many: true } };
    }

    const { matches, certain } = expandGlob(patternOf(group), state, analysis);
    analysis.spend(matches.length / 2);
    if (!certain) analysis.collector.unknown("path", field.text, "what the pattern matches is not certain", { span });
    if (matches.length > 0) return matches.map((text) => ({ text, span }));
    return certain && state.options.has("nullglob") ? [] : field;
  });
}
