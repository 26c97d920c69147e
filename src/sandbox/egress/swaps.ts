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
  const swapped = (bytes: Buffer): Buffer => Buffer.from(text(bytes.toString("latin1")), "latin1");

  /**
   * Where a match that is still arriving could start. It depends on the last control character, never on a likeness
   * to a needle: else the sizes of chunks would tell a client whether it had guessed the start of a secret.
   */
  function settledLength(bytes: Buffer): number {
    let end = bytes.length;
    while (end > 0 && bytes.length - end < longest - 1 && bytes.readUInt8(end - 1) >= SPACE) end--;
    return end;
  }

  function stream(): Transform {
    let held: Buffer = Buffer.alloc(0);
    return new Transform({
      transform(chunk: Buffer, _, done) {
        const bytes = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
        const matches = [...bytes.toString("latin1").matchAll(pattern)];
        const settled = settledLength(bytes);
        const last = matches.findLast(({ index }) => index < settled);
        const ready = bytes.subarray(0, Math.max(settled, last ? last.index + last[0].length : 0));
        held = bytes.subarray(ready.length);
        if (ready.length > 0) this.push(last ? swapped(ready) : ready);
        done();
      },
      flush: (done) => done(null, swapped(held)),
    });
  }

  return { text, stream };
}
