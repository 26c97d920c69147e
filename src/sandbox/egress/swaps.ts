import { Transform } from "node:stream";

/** Printable ASCII to look for, and what takes its place. */
export type Swap = [from: string, to: string];

export interface Swapper {
  text(text: string): string;
  stream(): Transform;
}

const SPACE = 0x20;

/** Replaces in one pass, longest match first. No swap is from the empty string. */
export function createSwapper(swaps: Swap[]): Swapper {
  const table = new Map(swaps);
  const needles = [...table.keys()].sort((a, b) => b.length - a.length);
  const longest = needles[0]?.length ?? 0;
  const pattern = new RegExp(needles.map((needle) => needle.replace(/[^\w]/g, "\\$&")).join("|") || "(?!)", "g");
  const text = (input: string): string => input.replace(pattern, (found) => table.get(found) ?? found);

  /**
   * Where a match that is still arriving could start. It depends on the last control character, never on a likeness
   * to a needle: else the sizes of chunks would tell a client whether it had guessed the start of a secret.
   */
  function settledLength(input: string): number {
    let end = input.length;
    while (end > 0 && input.length - end < longest - 1 && input.charCodeAt(end - 1) >= SPACE) end--;
    for (const { index, 0: found } of input.matchAll(pattern)) {
      if (index < end) end = Math.max(end, index + found.length);
    }
    return end;
  }

  function stream(): Transform {
    let held = "";
    return new Transform({
      transform(chunk: Buffer, _, done) {
        const input = held + chunk.toString("latin1");
        const end = settledLength(input);
        held = input.slice(end);
        done(null, end === 0 ? undefined : Buffer.from(text(input.slice(0, end)), "latin1"));
      },
      flush: (done) => done(null, Buffer.from(text(held), "latin1")),
    });
  }

  return { text, stream };
}
