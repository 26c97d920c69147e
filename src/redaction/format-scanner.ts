import type { Format, Match } from "./format.js";
import { roll, type Scan, type Scanner, type Span, TRIGRAMS, trigramAt } from "./scan.js";

interface Trigger {
  text: string;
  format: Format;
}

/** The first place at or after `from` where a marked trigram begins; failing that, where the last two characters do. */
function nextMarked(marked: Uint8Array, text: string, from: number): number {
  const length = text.length;
  if (from + 2 >= length) return from;
  let trigram = roll(text.charCodeAt(from) & 31, text.charCodeAt(from + 1));
  for (let last = from + 2; last < length; last++) {
    trigram = roll(trigram, text.charCodeAt(last));
    if (marked[trigram] === 1) return last - 2;
  }
  return length - 2;
}

/** Compares in any case, and only as far as the text goes. */
function beginsAt(trigger: string, text: string, at: number): boolean {
  const length = Math.min(trigger.length, text.length - at);
  for (let index = 0; index < length; index++) {
    if ((trigger.charCodeAt(index) | 32) !== (text.charCodeAt(at + index) | 32)) return false;
  }
  return true;
}

/** One table look-up a character finds where a format may begin, so a pattern is compiled and run only there. */
export function createFormatScanner(formats: readonly Format[]): Scanner {
  const marked = new Uint8Array(TRIGRAMS);
  const byInitial = Array.from({ length: 32 }, (): Trigger[] => []);
  for (const format of formats) {
    for (const text of format.triggers) {
      marked[trigramAt(text, 0)] = 1;
      byInitial[text.charCodeAt(0) & 31]?.push({ text, format });
    }
  }

  function matchAt(text: string, at: number, final: boolean): (Match & { type: string }) | undefined {
    let earliest: (Match & { type: string }) | undefined;
    for (const trigger of byInitial[text.charCodeAt(at) & 31] ?? []) {
      const match = beginsAt(trigger.text, text, at) && trigger.format.match(text, at, final);
      if (!match) continue;
      const found = { start: match.start, end: match.end, type: trigger.format.type };
      if (match.end !== undefined && !earliest) return found;
      // While one format is undecided so is the outcome, and nothing that a later one would hide may go out.
      if (!earliest || match.start < earliest.start) earliest = { ...found, end: undefined };
    }
    return earliest;
  }

  function scan(text: string, from: number, final: boolean): Scan {
    const spans: Span[] = [];
    let settled = text.length;
    let resume = text.length;
    const stop = final ? text.length - 2 : text.length;

    for (let at = nextMarked(marked, text, from); at < stop && at < settled; at = nextMarked(marked, text, at + 1)) {
      const match = matchAt(text, at, final);
      if (!match) continue;
      const { start, end, type } = match;
      if (end === undefined || end > settled) {
        settled = Math.min(settled, start);
        resume = Math.min(resume, at);
        continue;
      }
      // A label can hold a secret of its own, as a URL's user name may.
      if (start > at) spans.push(...scan(text.slice(0, start), at + 1, true).spans);
      spans.push({ start, end, type });
      at = end - 1;
    }
    return { spans, settled, resume };
  }

  return scan;
}
