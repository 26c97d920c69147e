// Text as Go, the language of OPA, writes and reads it.
import { printValue, type Value } from "../value.js";

const ESCAPES = new Map(Array.from('\x07\b\f\n\r\t\v"\\', (character, index) => [character, 'abfnrtv"\\'[index]]));
const UNPRINTABLE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const NOT_ASCII = /["\\]|[^ -~]/gu;

export function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}

/** As `strconv.Quote`. */
export function quote(text: string, asciiOnly = false): string {
  const escaped = text.replace(asciiOnly ? NOT_ASCII : UNPRINTABLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const numeric = code < 0x80 ? `x${hex(code, 2)}` : code < 0x10000 ? `u${hex(code, 4)}` : `U${hex(code, 8)}`;
    return `\\${ESCAPES.get(character) ?? numeric}`;
  });
  return `"${escaped}"`;
}

/** A text's UTF-8 bytes, one a character. */
export function bytesOf(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** A string as it is, and any other value in Rego's syntax. */
export function displayed(value: Value): string {
  return typeof value === "string" ? value : printValue(value, (one) => quote(one));
}

const SEQUENCE =
  /[^\x80-\xff]+|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|(.)/gs;

/** Each byte that is not part of a UTF-8 sequence becomes one U+FFFD. */
export function fromBytes(bytes: Buffer): string {
  const mended = bytes.toString("latin1").replace(SEQUENCE, (all, stray) => (stray ? "\xef\xbf\xbd" : all));
  return Buffer.from(mended, "latin1").toString();
}
