import { numberOf, type Value } from "../value.js";
import { bytesOf, fromBytes } from "./go-text.js";
import { type Builtin, type Builtins, checkSize, entries, fail, integer, members, text } from "./operands.js";

const isSpace = (character: string) => /\p{White_Space}/u.test(character);
const texts = (value: Value) => (typeof value === "string" ? [value] : members(value).map(text));

/** Each code point maps to one code point: `ß` has no upper case. */
function mapCase(convert: (text: string) => string, exception: (character: string) => string | undefined): Builtin {
  const one = (character: string) => {
    const converted = convert(character);
    return exception(character) ?? (converted.length === character.length ? converted : character);
  };
  return (value) => text(value).replace(/[\0-\x7f]+|./gsu, (run) => (run < "\x80" ? convert(run) : one(run)));
}

/** The upper case of a Greek letter with a subscript iota is a title case letter 8 or 9 code points on. */
function titleCaseGreek(character: string): string | undefined {
  const step = /[ᾀ-ᾇᾐ-ᾗᾠ-ᾧ]/.test(character) ? 8 : /[ᾳῃῳ]/.test(character) ? 9 : 0;
  return step ? String.fromCharCode(character.charCodeAt(0) + step) : undefined;
}

function trim(whole: string, isCut: (character: string) => boolean, sides: "left" | "right" | "both"): string {
  const characters = Array.from(whole);
  const [first, last] = [characters.findIndex((one) => !isCut(one)), characters.findLastIndex((one) => !isCut(one))];
  return first < 0
    ? ""
    : characters.slice(sides === "right" ? 0 : first, sides === "left" ? undefined : last + 1).join("");
}

function trimSet(sides: "left" | "right" | "both"): Builtin {
  return (value, cutset) => {
    const cut = new Set(text(cutset));
    return trim(text(value), (character) => cut.has(character), sides);
  };
}

/** Where `search` starts, counted in code points. Matches may overlap. */
function positions(whole: string, search: string, limit: number): number[] {
  const found: number[] = [];
  let [counted, position] = [0, 0];
  for (let at = whole.indexOf(search || fail()); at >= 0 && found.length < limit; at = whole.indexOf(search, at + 1)) {
    position += Array.from(whole.slice(counted, at)).length;
    counted = at;
    found.push(position);
  }
  return found;
}

/** One pass, in which the earliest pair wins. The empty text matches before each UTF-8 byte and at the end. */
function replacePairs(original: string, given: [string, string][]): string {
  const whole = bytesOf(original);
  const pairs = given.map(([old, replacement]) => [bytesOf(old), bytesOf(replacement)] as const);
  const table = new Map(pairs);
  const choices = pairs.map(([old]) => old.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).filter(Boolean);
  const gap = table.get("");
  const pattern = gap === undefined ? choices : [...choices, ".", "$"];
  let size = whole.length;
  if (pattern.length === 0) return original;
  const replaced = whole.replace(new RegExp(pattern.join("|"), "gs"), (found) => {
    const replacement = (gap ?? "") + (found && (table.get(found) ?? found));
    size = checkSize(size + replacement.length - found.length);
    return replacement;
  });
  return fromBytes(Buffer.from(replaced, "latin1"));
}

function split(whole: string, separator: string): string[] {
  return separator === "" ? Array.from(whole) : whole.split(separator);
}

function substring(whole: string, start: number, length: number): string {
  if (start < 0) fail();
  return Array.from(whole)
    .slice(start, length < 0 ? undefined : start + length)
    .join("");
}

function concat(separator: string, parts: string[]): string {
  checkSize(separator.length * parts.length);
  return parts.join(separator);
}

function anyMatch(test: (whole: string, part: string) => boolean): Builtin {
  return (wholes, parts) => {
    const wanted = texts(parts);
    return texts(wholes).some((whole) => wanted.some((part) => test(whole, part)));
  };
}

export function create(): Builtins {
  return {
    concat: (separator, parts) => concat(text(separator), members(parts).map(text)),
    indexof: (whole, search) => numberOf(positions(text(whole), text(search), 1)[0] ?? -1),
    indexof_n: (whole, search) => positions(text(whole), text(search), Infinity).map(numberOf),
    lower: mapCase(
      (run) => run.toLowerCase(),
      (character) => (character === "İ" ? "i" : undefined),
    ),
    upper: mapCase((run) => run.toUpperCase(), titleCaseGreek),
    replace: (whole, old, replacement) => replacePairs(text(whole), [[text(old), text(replacement)]]),
    split: (whole, separator) => split(text(whole), text(separator)),
    substring: (whole, start, length) => substring(text(whole), integer(start), integer(length)),
    trim: trimSet("both"),
    trim_left: trimSet("left"),
    trim_right: trimSet("right"),
    trim_space: (whole) => trim(text(whole), isSpace, "both"),
    "strings.any_prefix_match": anyMatch((whole, part) => whole.startsWith(part)),
    "strings.any_suffix_match": anyMatch((whole, part) => whole.endsWith(part)),
    "strings.count": (whole, part) => numberOf(split(text(whole), text(part)).length + (part === "" ? 1 : -1)),
    "strings.replace_n": (pairs, whole) =>
      replacePairs(
        text(whole),
        entries(pairs).map(([old, replacement]) => [text(old), text(replacement)]),
      ),
    "strings.reverse": (whole) => Array.from(text(whole)).reverse().join(""),
  };
}
