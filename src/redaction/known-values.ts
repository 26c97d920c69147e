import { type Scanner, type Span, TRIGRAMS, trigramAt } from "./scan.js";

export interface KnownValue {
  type: string;
  text: string;
}

/** Anything shorter turns up in ordinary text too often to be hidden. */
const SHORTEST = 4;
const SHORTEST_ENCODED = 10;
const LONGEST_STRIDE = 14;

/** The base64 characters that depend only on what follows two bytes of padding, `offset` bytes into a group. */
function base64Core(padded: Buffer, offset: number): string {
  const bytes = padded.length - 2 + offset;
  return padded.toString("base64", 2 - offset).slice(Math.ceil((offset * 4) / 3), Math.floor((bytes * 4) / 3));
}

/** A value as it stands, in a URL, in a JSON string, and in base64 by itself or inside something longer. */
export function spellings(value: string): string[] {
  if (value.length < SHORTEST) return [];
  const padded = Buffer.from(`  ${value}`);
  const base64 = [padded.toString("base64", 2), base64Core(padded, 0), base64Core(padded, 1), base64Core(padded, 2)];
  return [
    ...new Set([
      value,
      encodeURIComponent(value.toWellFormed()),
      JSON.stringify(value).slice(1, -1),
      ...base64.filter((encoded) => encoded.length >= SHORTEST_ENCODED),
    ]),
  ];
}

/**
 * Finds exact texts: the leftmost, and of those the longest. Each has a marked trigram at every one of its first
 * `stride` places, so looking at one place in `stride` misses none.
 */
export function createKnownValueScanner(values: readonly KnownValue[]): Scanner {
  const stride = values.reduce((least, { text }) => Math.min(least, text.length - 2), LONGEST_STRIDE);
  const marked = new Uint8Array(TRIGRAMS);
  const byInitial = new Map<number, KnownValue[]>();
  for (const value of values.toSorted((a, b) => b.text.length - a.text.length)) {
    for (let at = 0; at < stride; at++) marked[trigramAt(value.text, at)] = 1;
    const initial = value.text.charCodeAt(0);
    byInitial.set(initial, [...(byInitial.get(initial) ?? []), value]);
  }

  return (text, from, final) => {
    const spans: Span[] = [];
    const length = text.length;

    for (let at = from; at < length; ) {
      while (at + stride + 1 < length && marked[trigramAt(text, at + stride - 1)] === 0) at += stride;
      if (final && at + stride + 1 >= length) break;

      for (const stop = Math.min(at + stride, length); at < stop; at++) {
        const candidates = byInitial.get(text.charCodeAt(at));
        if (!candidates) continue;
        for (const value of candidates) {
          if (text.startsWith(value.text, at)) {
            spans.push({ start: at, end: at + value.text.length, type: value.type });
            at += value.text.length - 1;
            break;
          }
          if (!final && length - at < value.text.length && value.text.startsWith(text.slice(at))) {
            return { spans, settled: at, resume: at };
          }
        }
      }
    }
    return { spans, settled: length, resume: length };
  };
}
