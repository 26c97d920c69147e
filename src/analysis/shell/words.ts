import { type ArithmeticExpression, type ParsedScript, parse, type Word, type WordPart } from "unbash";
import type { Field, Stream } from "../field.js";
import { Unreadable } from "../limits.js";
import { checkEvaluated, evaluateArithmetic } from "./arithmetic.js";
import { expandBraces } from "./braces.js";
import { reportDialect } from "./dialect.js";
import { expandPathnames } from "./globs.js";
import { expandParameter, expandSimple, integerPiece, knownText, separators } from "./parameters.js";
import { checkSyntax, runText } from "./parse.js";
import { checkParentheses, checkRawList, isMisread, reportUnrecognised } from "./parser-gaps.js";
import {
  type Expansion,
  joinPieces,
  knownPiece,
  nested,
  type Piece,
  perhaps,
  splitPieces,
  takes,
  unknownPiece,
} from "./pieces.js";
import { widen } from "./possibilities.js";
import { afterwards, mayDrop, placeOf, sharedStdin, subshell } from "./scope.js";

const TILDE = /^([A-Za-z_]\w*=)?~([^/:\\]*)(?=[/:]|$)/;

const PLAIN = /^[\w./,:=+@%-]+$/;

type Place = { pos: number; end: number; text?: string };

/** Judges the script of a substitution and returns what it prints. */
function substitute(script: ParsedScript | undefined, at: Place, expansion: Expansion, stdin?: Stream): Stream {
  const { scope, state } = expansion;
  if (!script) throw new Unreadable("syntax", "a substitution could not be parsed", placeOf(at, scope));
  checkParentheses(at, scope);
  const writers = new Set<number>();
  const anchor = script.source === undefined ? scope.anchor : placeOf(at, scope);
  const inner = subshell(scope, {
    writers,
    anchor,
    source: script.source ?? scope.source,
    stdin: stdin ?? sharedStdin(scope),
    tested: true,
  });
  if (at.text?.startsWith("`") && script.errors?.length) {
    // Like the text of an `eval`, what is between backticks is parsed only when it runs.
    runText({ text: script.source ?? at.text.slice(1, -1), span: placeOf(at, scope) }, state, inner);
    return { from: [] };
  }
  const outcome = scope.analysis.walk(script, [state], inner);
  // `${ cmd; }` runs in the shell itself, and is an error before bash 5.3.
  if (at.text?.startsWith("${")) {
    mayDrop(state, scope);
    expansion.state = afterwards(outcome).reduce(widen, state);
  }
  return { text: outcome.output, from: [...writers] };
}

export function expandArithmetic(expression: ArithmeticExpression | undefined, expansion: Expansion): void {
  evaluateArithmetic(expression, expansion, {
    parts: (parts) =>
      joinPieces(
        perhaps(expansion, () => nested(expansion, () => expandParts(parts, true, expansion))),
        [0, 0],
      ),
    script: (script, at) => substitute(script, at, expansion),
  });
}

/** In a here-document or in arithmetic, single quotes are plain text and what they hold is expanded. */
function ineffectiveQuotes(part: Place & { text: string; value: string }, { state, scope }: Expansion): Piece[] {
  if (part.text.startsWith("$")) mayDrop(state, scope);
  checkEvaluated({ text: part.value, span: placeOf(part, scope) }, scope);
  return [/[$`\\"]/.test(part.text) ? unknownPiece(part.text, false) : knownPiece(part.text, true)];
}

function expandPart(part: WordPart, quoted: boolean, expansion: Expansion): Piece[] {
  const { scope } = expansion;
  switch (part.type) {
    case "Literal":
      // A bracket can pair up with one that an expansion brings.
      return [
        {
          text: part.value,
          kind: !quoted && /^[^\\]*$/.test(part.text) && /[[\]]/.test(part.text) ? "glob" : "quoted",
        },
      ];
    case "SingleQuoted":
      return quoted ? ineffectiveQuotes(part, expansion) : [knownPiece(part.value, true)];
    case "AnsiCQuoted":
      if (quoted) return ineffectiveQuotes(part, expansion);
      if (scope.posix && part.text.slice(0, -1).includes("\\'")) reportDialect(part.text, placeOf(part, scope), scope);
      if (scope.posix && takes("posix", expansion)) return [knownPiece(`$${part.text.slice(2, -1)}`, true)];
      return [knownPiece(part.value.replace(/\0.*/s, ""), true)];
    case "DoubleQuoted":
      return expandQuoted(part.parts, expansion);
    case "LocaleString": {
      const sign = scope.posix && takes("posix", expansion) ? [knownPiece("$", true)] : [];
      return sign.concat(expandQuoted(part.parts, expansion));
    }
    case "Glob": {
      const mark = (text: string): Piece => ({ text, kind: quoted ? "quoted" : "glob" });
      if (!part.parts) return [mark(part.text)];
      const members = part.parts.flatMap((each) =>
        each.type === "Literal" ? mark(each.text) : expandPart(each, quoted, expansion),
      );
      return [mark("["), ...members, mark("]")];
    }
    case "BraceExpansion":
      if (!part.parts && /[\\*?[]/.test(part.text)) return [unknownPiece(part.text, !quoted)];
      if (!part.parts) return [knownPiece(part.text, true)];
      return [knownPiece("{", true), ...expandParts(part.parts, quoted, expansion), knownPiece("}", true)];
    case "ExtendedGlob":
      nested(expansion, () => expandParts(part.parts ?? [], quoted, expansion));
      return [unknownPiece(part.text, !quoted)];
    case "SimpleExpansion":
      return expandSimple(part.text, quoted, expansion);
    case "ParameterExpansion":
      return expandParameter(part, quoted, expansion, (word, inQuotes) => expandOperand(word, inQuotes, expansion));
    case "ArithmeticExpansion":
      if (scope.posix && part.text[1] === "[") reportDialect(part.text, placeOf(part, scope), scope);
      expandArithmetic(part.expression, expansion);
      return [integerPiece(part.text, quoted, expansion.state)];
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
    default:
      reportUnrecognised(part, scope);
      return [unknownPiece("", true)];
  }
}

export function expandParts(parts: readonly WordPart[], quoted: boolean, expansion: Expansion): Piece[] {
  const { spend } = expansion.scope.analysis;
  const pieces: Piece[] = [];
  for (const [i, part] of parts.entries()) {
    const expanded = expandPart(part, quoted, expansion);
    for (const piece of isMisread(part, parts[i + 1]) ? [unknownPiece(part.text, true)] : expanded) {
      spend(piece.text.length / 64);
      pieces.push(piece);
    }
  }
  return pieces;
}

/** Double quotes always make a word, unless they hold a `$@` of no items and nothing else that has text. */
function expandQuoted(parts: readonly WordPart[], expansion: Expansion): Piece[] {
  const pieces = expandParts(parts, true, expansion);
  if (parts.length === 0) return [knownPiece("", true)];
  const lists = parts.length > 1 && parts.some(({ text }) => /^\$(?:@|\{.*@)/s.test(text));
  const mayVanish = lists && pieces.every((piece) => piece.kind !== "break" && (piece.unknown || piece.text === ""));
  return mayVanish ? [...pieces, unknownPiece("", true)] : pieces;
}

/** The word inside `${x:-word}`. Unquoted, its literal text is split like the rest of the expansion. */
function expandOperand(word: Word, quoted: boolean, expansion: Expansion): Piece[] {
  if (word.text === "") return [];
  const ifs = separators(expansion.state);
  const splits = (part: Word | WordPart): boolean =>
    (part.type === "Word" || part.type === "Literal") &&
    [...(ifs ?? part.text)].some((each) => part.text.includes(each));
  const spaced = !quoted && (word.parts ?? [word]).some(splits);
  const pieces = nested(expansion, () => expandPieces(word, quoted, expansion, true));
  if (!spaced) return pieces;
  const { text, from } = joinPieces(pieces, [0, 0]);
  return [word.parts || /[\\~]/.test(word.text) ? unknownPiece(text, true, from) : knownPiece(text, false)];
}

function expandPieces(word: Word, quoted: boolean, expansion: Expansion, assigned = false): Piece[] {
  if (!word.parts && isMisread(word)) return [unknownPiece(word.text, true)];
  const pieces = word.parts ? expandParts(word.parts, quoted, expansion) : [knownPiece(word.value, true)];
  const first = word.parts?.[0] ?? word;
  const tilde = !quoted && (first.type === "Word" || first.type === "Literal") && TILDE.exec(first.text);
  if (!tilde || pieces[0]?.unknown || (tilde[0] === first.text && first.text !== word.text)) return pieces;
  const [whole, name = "", user] = tilde;
  if (name && assigned) return pieces;
  const variable = user === "" ? "HOME" : user === "+" ? "PWD" : user === "-" ? "OLDPWD" : undefined;
  const home = variable && (user === "" || !expansion.scope.posix) && knownText(variable, expansion.state);
  const folder = home ? knownPiece(home, true) : unknownPiece(`~${user}`, false);
  return [knownPiece(name, true), folder, knownPiece(first.value.slice(whole.length), true), ...pieces.slice(1)];
}

/** Expands a word where the shell neither splits nor globs: an assignment, a here-string, a `case` word. */
export function expandValue(word: Word, expansion: Expansion): Field {
  const pieces = expandPieces(word, false, expansion, true);
  // `$@` and `$*` differ here in what joins their items.
  const spaced = separators(expansion.state)?.[0] === " ";
  const joined = spaced ? pieces : pieces.map((piece) => (piece.kind === "break" ? unknownPiece(" ", false) : piece));
  const field = joinPieces(joined, placeOf(word, expansion.scope));
  if (field.unknown) field.unknown.many = false;
  return field;
}

/** Expands a word into the arguments that it becomes. `names` is set for the word that names the command. */
export function expandWord(word: Word, expansion: Expansion, names = false): Field[] {
  const { scope } = expansion;
  const { spend, collector } = scope.analysis;
  const span = placeOf(word, scope);
  spend(0.5);
  if (PLAIN.test(word.text)) return [{ text: word.text, span }];
  checkRawList(word, scope);
  const texts = expandBraces(word, spend);
  if (!texts || (scope.posix && takes("posix", expansion))) return expandUnbraced(word, expansion, names);

  // The letters from Z to a have a backslash and a backtick between them, which undo the quotes after them.
  if (/\{(?:[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])/.test(word.text) && /['"`\\]/.test(word.text)) {
    collector.unknown("program", word.text, "the range changes how the word is quoted", { span });
  }
  const fields = texts.flatMap((text): Field[] => {
    spend(0.5 + text.length / 64);
    if (PLAIN.test(text)) return [{ text, span }];
    const source = `: ${text.replace(/^#/, "\\#")}`;
    const script = parse(source);
    expansion.scope = { ...scope, anchor: span, source };
    checkSyntax(script, expansion.scope);
    const command = script.commands[0]?.command;
    const args = command?.type === "Command" ? command.args : [];
    return args.flatMap((each) => (each.type === "Word" ? expandUnbraced(each, expansion, names) : []));
  });
  expansion.scope = scope;
  return fields;
}

function expandUnbraced(word: Word, expansion: Expansion, names: boolean): Field[] {
  const { scope } = expansion;
  const span = placeOf(word, scope);
  const pieces = expandPieces(word, false, expansion);
  if (pieces.length > 0 && pieces.every((piece) => piece.kind === "quoted")) return [joinPieces(pieces, span)];
  // Bash does not split a word that ends with a bare `$`, and dash does.
  const groups = splitPieces(pieces, word.text.endsWith("$") ? undefined : separators(expansion.state));
  scope.analysis.spend(groups.length / 8);
  return groups.flatMap((group, i) => expandPathnames(group, span, names && i === 0, expansion));
}
