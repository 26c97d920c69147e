import type { Format, Match } from "./format.js";

const HEADERS = [
  ...["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED "].map((kind) => `BEGIN ${kind}PRIVATE KEY-----`),
  "BEGIN PGP PRIVATE KEY BLOCK-----",
];

/** Between two lines of a key: line breaks, real or escaped, indents, quotes, and a diff's or a comment's marks. */
const GAP = /(?:[ \t\r\n"'`,+#*:-]|\\{1,4}[rn]?){0,200}/y;
const BASE64 = /(?:[A-Za-z0-9+/=]|\\\/){0,16384}/y;
const ARMOUR_FIELD = /(?:Proc-Type|DEK-Info): [\w,-]{0,80}|(?:Version|Comment): [^\r\n\\]{0,200}/y;

const FULL_LINE = 40;
const MAX_BLOCK = 65_536;
/** Room for the armour fields, or for a last line and a checksum, each with a line number. */
const MAX_SHORT_WORDS = 8;

/**
 * The body of a PEM, OpenSSH or PGP private key. Its header and footer stay. A header with no key after it is no
 * secret; a key whose footer was cut off still is.
 */
export function privateKeyFormat(): Format {
  const [gap, base64, armourField] = [new RegExp(GAP), new RegExp(BASE64), new RegExp(ARMOUR_FIELD)];

  function matchBody(text: string, from: number, final: boolean): Match | undefined {
    const skip = (pattern: RegExp, at: number): number => {
      pattern.lastIndex = at;
      return pattern.test(text) ? pattern.lastIndex : at;
    };
    let start: number | undefined;
    let lastFullLineEnd = from;
    let lastWordEnd = from;
    let shortWords = 0;

    for (let at = from; at - from < MAX_BLOCK && shortWords <= MAX_SHORT_WORDS; ) {
      const wordStart = skip(gap, at);
      const fieldEnd = start === undefined ? skip(armourField, wordStart) : wordStart;
      at = fieldEnd > wordStart ? fieldEnd : skip(base64, wordStart);
      const cutShort = text.length - at < 2 && (at === text.length || text[at] === "\\");
      if (!final && (cutShort || (start === undefined && beginsField(text, wordStart)))) {
        return { start: start ?? wordStart };
      }
      const word = text.slice(wordStart, at);
      if (word === "") break;
      if (word === "END" && text.endsWith("-----", wordStart)) {
        return start === undefined ? undefined : { start, end: lastWordEnd };
      }
      const isLineNumber = /^\d+$/.test(word);
      if (fieldEnd > wordStart || isLineNumber) {
        shortWords++;
      } else if (word.length >= FULL_LINE && (start !== undefined || (/[a-z]/.test(word) && /[A-Z]/.test(word)))) {
        start ??= wordStart;
        lastFullLineEnd = lastWordEnd = at;
        shortWords = 0;
      } else if (start === undefined) {
        break;
      } else {
        lastWordEnd = at;
        shortWords++;
      }
    }
    return start === undefined ? undefined : { start, end: lastFullLineEnd };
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

function beginsField(text: string, at: number): boolean {
  return ["Proc-Type: ", "DEK-Info: ", "Version: ", "Comment: "].some((field) => endsWithin(field, text, at));
}
