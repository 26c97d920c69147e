import { createFormatScanner } from "./format-scanner.js";
import { redactData } from "./json-data.js";
import { createKnownValueScanner, type KnownValue, spellings } from "./known-values.js";
import { labelledFormats } from "./labelled-formats.js";
import { privateKeyFormat } from "./private-key-format.js";
import { placeholder, replaceSpans, type Scanner } from "./scan.js";
import { createStream, type RedactionStream } from "./stream.js";
import { tokenFormats } from "./token-formats.js";

export type { RedactionStream };

export interface Secret {
  /** Becomes the type in the placeholder. */
  name: string;
  value: string;
}

export interface Redactor {
  /** Replaces each secret with `[REDACTED:<type>]`. */
  text(text: string): string;
  /** Redacts the strings and keys of JSON data. Returns its argument itself when that holds no secret. */
  value<T>(value: T): T;
  stream(): RedactionStream;
}

/** No format matches in less than "://:pass@". */
const SHORTEST_MATCH = 9;

function knownValues(secrets: readonly Secret[], formatTypes: readonly string[]): KnownValue[] {
  const typed = secrets.map(({ name, value }) => ({ type: name.replace(/[^\w.-]+/g, "-").slice(0, 64), value }));
  // A value that is part of a placeholder would be found again in its own replacement.
  const placeholders = [...formatTypes, ...typed.map(({ type }) => type)].map(placeholder).join("\0");
  return typed
    .filter(({ value }) => !placeholders.includes(value))
    .flatMap(({ type, value }) => spellings(value).map((text) => ({ type, text })));
}

export function createRedactor(secrets: readonly Secret[]): Redactor {
  const formats = [...tokenFormats(), ...labelledFormats(), privateKeyFormat()];
  const formatScanner = createFormatScanner(formats);
  const known = knownValues(
    secrets,
    formats.map(({ type }) => type),
  );
  const shortest = known.reduce((least, { text }) => Math.min(least, text.length), SHORTEST_MATCH);

  // Known values go first, so that no format can match part of one and leave the rest showing.
  const scannersFor = (values: readonly KnownValue[]): Scanner[] =>
    values.length > 0 ? [createKnownValueScanner(values), formatScanner] : [formatScanner];
  const textScanners = scannersFor(known);
  const byteScanners = known.every(({ text }) => Buffer.byteLength(text) === text.length)
    ? textScanners
    : scannersFor(known.map(({ type, text }) => ({ type, text: Buffer.from(text).toString("latin1") })));

  function text(input: string): string {
    if (input.length < shortest) return input;
    let output = input;
    for (const scanner of textScanners) {
      const { spans } = scanner(output, 0, true);
      if (spans.length > 0) output = replaceSpans(output, spans, 0, output.length);
    }
    return output;
  }

  return {
    text,
    value: <T>(value: T): T => redactData(value, text) as T,
    stream: () => createStream(byteScanners),
  };
}
