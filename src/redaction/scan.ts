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

/** The text from `from` to `to`, with a placeholder for each span that reaches into it. */
export function replaceSpans(text: string, spans: readonly Span[], from: number, to: number): string {
  let output = "";
  let copied = from;
  for (const { start, end, type } of spans) {
    if (end <= from) continue;
    output += text.slice(copied, start) + placeholder(type);
    copied = end;
  }
  return output + text.slice(copied, to);
}

export const TRIGRAMS = 0x8000;

/** Rolls a character into the hash of the last three. Letters hash alike in either case. */
export function roll(trigram: number, code: number): number {
  // A literal mask, because a bundler turns the constant into a variable, which the hot loop would reload.
  return ((trigram << 5) | (code & 31)) & 0x7fff;
}

export function trigramAt(text: string, at: number): number {
  return roll(roll(text.charCodeAt(at) & 31, text.charCodeAt(at + 1)), text.charCodeAt(at + 2));
}
