export interface Span {
  start: number;
  end: number;
  type: string;
}

export interface Scan {
  /** In order and without overlap. Each starts before `settled`. */
  spans: Span[];
  /** No further input can change the output before this index. */
  settled: number;
  /** Where to scan again when input follows. It is before `settled` when a label may yet introduce a secret. */
  resume: number;
}

/** Looks for secrets from `from` on. Unless `final`, more input may follow `text`. */
export type Scanner = (text: string, from: number, final: boolean) => Scan;

/** The most that a scanner reads before `from`. */
export const LOOK_BEHIND = 32;

export function placeholder(type: string): string {
  return `[REDACTED:${type}]`;
}

/** The text from `from` to `to`, with a placeholder for each span that starts there. */
export function replaceSpans(text: string, spans: readonly Span[], from: number, to: number): string {
  let output = "";
  let copied = from;
  for (const { start, end, type } of spans) {
    if (start < from) continue;
    output += text.slice(copied, start) + placeholder(type);
    copied = end;
  }
  return output + text.slice(copied, to);
}

export const TRIGRAMS = 1 << 15;

/** Rolls a character into the hash of the last three. Letters hash alike in either case. */
export function roll(trigram: number, code: number): number {
  return ((trigram << 5) | (code & 31)) & (TRIGRAMS - 1);
}

export function trigramAt(text: string, at: number): number {
  return roll(roll(text.charCodeAt(at) & 31, text.charCodeAt(at + 1)), text.charCodeAt(at + 2));
}
