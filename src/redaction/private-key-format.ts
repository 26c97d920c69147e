import type { Format, Match } from "./format.js";

const HEADERS = [
  ...["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED "].map((kind) => `BEGIN ${kind}PRIVATE KEY-----`),
  "BEGIN PGP PRIVATE KEY BLOCK-----",
];

/** Whatever cannot begin a line of base64. Escaped line breaks, colours and a diff's "+" are part of it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: colours begin with the escape character
const GAP = /(?:\\[rn]|\x1b\[[0-9;]{0,24}[mK]|[^A-Za-z0-9/=]){0,200}/y;
const BASE64 = /(?:[A-Za-z0-9+/=]|\\\/){0,16384}/y;

const FULL_LINE = 40;
/** After other words, only a line as long as PEM makes it can begin a key. */
const PEM_LINE = 60;
const MAX_BLOCK = 65_536;
/** Room between full lines for armour fields, a last line and a checksum, each after a path or a log's time stamp. */
const MAX_OTHER_TEXT = 1024;
const MAX_OTHER_LINES = 6;

function beginsKey(word: string, afterWords: boolean): boolean {
  return /[a-z]/.test(word) && /[A-Z]/.test(word) && (!afterWords || word.length >= PEM_LINE);
}

/**
 * The body of a PEM, OpenSSH or PGP private key, whatever stands before its lines. Its header and footer stay. A header
 * with no key after it is no secret; a key whose footer was cut off still is.
 */
export function privateKeyFormat(): Format {
  const [gap, base64] = [new RegExp(GAP), new RegExp(BASE64)];

  function matchBody(text: string, from: number, final: boolean): Match | undefined {
    const skip = (pattern: RegExp, at: number): number => {
      pattern.lastIndex = at;
      return pattern.test(text) ? pattern.lastIndex : at;
    };
    let start: number | undefined;
    let fullLineEnd = from;
    let lineEnd = from;
    let lines = 0;

    for (let at = from; at - from < MAX_BLOCK && at - fullLineEnd < MAX_OTHER_TEXT; ) {
      const wordStart = skip(gap, at);
      const breaks = text.slice(at, wordStart).split("\n").length - 1;
      if (breaks > 0) lineEnd = at;
      lines += breaks;
      if (lines > MAX_OTHER_LINES) break;

      const wordEnd = skip(base64, wordStart);
      const next = text.slice(wordEnd, wordEnd + 2);
      if (!final && /^[\\._-]?$/.test(next)) return { start: start ?? wordStart };
      const word = text.slice(wordStart, wordEnd);
      // Another header, or a body that is hidden already, ends the search.
      if (word === "" || text.endsWith("-----BEGIN", wordEnd) || text.endsWith("[REDACTED:private", wordEnd)) break;
      if (word === "END" && text.endsWith("-----", wordStart)) {
        return start === undefined ? undefined : { start, end: lines > 0 ? lineEnd : at };
      }
      // A word that goes on is part of a path or of a token.
      if (word.length >= FULL_LINE && !/^[._-]\w/.test(next) && (start !== undefined || beginsKey(word, at > from))) {
        start ??= wordStart;
        fullLineEnd = wordEnd;
        lines = 0;
      }
      at = wordEnd;
    }
    return start === undefined ? undefined : { start, end: fullLineEnd };
  }

  return {
    type: "private-key",
    triggers: ["BEGIN "],
    match(text, at, final) {
      const header = HEADERS.find((each) => text.startsWith(each, at));
      if (header) return matchBody(text, at + header.length, final);
      return !final && HEADERS.some((each) => endsWithin(each, text, at)) ? { start: text.length } : undefined;
    },
  };
}

/** Whether the text from `at` to its end is the beginning of `literal`. */
function endsWithin(literal: string, text: string, at: number): boolean {
  return text.length - at < literal.length && literal.startsWith(text.slice(at));
}
