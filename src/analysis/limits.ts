import type { Span } from "./facts.js";

export const MAX_COMMAND_BYTES = 1024 * 1024;
export const MAX_DEPTH = 64;
export const MAX_EXPANSIONS = 100_000;

/** Ends an analysis early. The call is then denied. */
export class Unreadable extends Error {
  constructor(
    readonly kind: "syntax" | "limit",
    message: string,
    readonly span?: Span,
  ) {
    super(message);
  }
}

export type Spend = (steps: number) => void;

export function tooMany(): Unreadable {
  const limit = MAX_EXPANSIONS.toLocaleString("en-US");
  return new Unreadable("limit", `its braces, globs, loops and calls expand past the limit of ${limit} words`);
}

/** Plain text pays for itself, so only what braces, globs, loops and calls multiply counts against the limit. */
export function createBudget(textLength: number): Spend {
  let left = MAX_EXPANSIONS + 2 * textLength;
  return (steps) => {
    left -= steps;
    if (left < 0) throw tooMany();
  };
}

export function tooDeep(): Unreadable {
  return new Unreadable("limit", `it is nested deeper than the limit of ${MAX_DEPTH} levels`);
}

export function deeper(depth: number): number {
  if (depth >= MAX_DEPTH) throw tooDeep();
  return depth + 1;
}
