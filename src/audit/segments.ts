import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { MAX_LINE_BYTES } from "./entry.js";
import { BrokenLog } from "./errors.js";

export const NEWLINE = 0x0a;
const CHUNK_BYTES = 120 * 1024;

/** A segment is named for its first entry, so names sort in the order of the chain. */
export function segmentName(firstSeq: number): string {
  return `${String(firstSeq).padStart(16, "0")}.jsonl`;
}

export function listSegments(dir: string): string[] {
  return readdirSync(dir)
    .filter((name) => name.endsWith(".jsonl") && !name.startsWith("."))
    .sort();
}

export type OnProgress = (bytes: number, total: number) => void;

export function sizeOf(dir: string, segments: string[]): number {
  return segments.reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
}

/**
 * Yields a file from `offset` on, in runs of whole lines, and lastly whatever follows its last line feed. The data
 * starts at index 1 of each chunk (see `leafHashWithin`) and is valid until the next is asked for. Each chunk comes
 * from one read, so a line that a writer is still writing, or is taking back, is never pieced together.
 */
export function* readChunks(path: string, offset: number): Generator<Buffer, void> {
  const fd = openSync(path, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let position = offset; ; ) {
      const read = readSync(fd, buffer, 1, buffer.length - 1, position);
      if (read === 0) return;
      const whole = buffer.subarray(1, read + 1).lastIndexOf(NEWLINE) + 1;
      if (whole > 0) {
        yield buffer.subarray(0, whole + 1);
        position += whole;
      } else if (read < buffer.length - 1) {
        yield buffer.subarray(0, read + 1);
        return;
      } else if (read >= MAX_LINE_BYTES) {
        throw new BrokenLog({ file: basename(path) }, `the line at byte ${position} is longer than any entry`);
      } else {
        buffer = Buffer.allocUnsafe(Math.min(buffer.length * 2, MAX_LINE_BYTES + 1));
      }
    }
  } finally {
    closeSync(fd);
  }
}

/** Yields the whole lines of a file from `offset` on, without their line feeds. Each is valid until the next. */
export function* readLines(path: string, offset = 0): Generator<Buffer, void> {
  for (const chunk of readChunks(path, offset)) {
    for (let start = 1, end = chunk.indexOf(NEWLINE, 1); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield chunk.subarray(start, end);
      start = end + 1;
    }
  }
}

/** A copy of one line of a file, counting from 1. */
export function lineAt(path: string, number: number): Buffer | undefined {
  let count = 0;
  for (const line of readLines(path)) {
    if (++count === number) return Buffer.from(line);
  }
  return undefined;
}
