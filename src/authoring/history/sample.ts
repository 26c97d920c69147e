import type { AuditEntry } from "../../audit/entry.js";
import { subjectOf, toolOf } from "../../audit/outline.js";

const MAX_TEXT = 200;

/** A recorded call, as a report names it. `call` is users' text. */
export interface Sample {
  seq: number;
  call: string;
}

/** A count, with the first few of what it counts. */
export interface Tally<Example> {
  count: number;
  examples: Example[];
}

/** The result is a copy, since a slice would keep all of a long text in memory. */
export function shorten(text: string): string {
  return text.length > MAX_TEXT ? [...text.slice(0, MAX_TEXT).toWellFormed(), "…"].join("") : text;
}

export function sampleOf(entry: AuditEntry): Sample {
  return { seq: entry.seq, call: shorten(`${toolOf(entry)} ${subjectOf(entry)}`) };
}

export function emptyTally<Example>(): Tally<Example> {
  return { count: 0, examples: [] };
}

/** Counts a call, and keeps it as an example if there is room and none is the same. */
export function countCall(tally: Tally<Sample>, entry: AuditEntry, maxExamples: number): void {
  tally.count++;
  if (tally.examples.length >= maxExamples) return;
  const sample = sampleOf(entry);
  if (!tally.examples.some(({ call }) => call === sample.call)) tally.examples.push(sample);
}
