import { existsSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_FILE } from "./checkpoint.js";
import { type AuditEntry, parseEntry } from "./entry.js";
import { BrokenLog, messageOf } from "./errors.js";
import { listSegments, type OnProgress, readLines, sizeOf } from "./segments.js";

export interface StoredEntry {
  entry: AuditEntry;
  /** The line as it is stored, without its line feed. */
  text: string;
}

/** How far a log has been read: `offset` bytes and `line` lines into `segment`. */
export interface Cursor {
  segment: string;
  offset: number;
  line: number;
}

export interface ReadOptions {
  dir: string;
  onProgress?: OnProgress;
  /** Reading starts here and moves it on, so a second call yields only what was added since. */
  cursor?: Cursor;
  /** Is told of a line that is not an entry, which is then skipped. Without it, such a line is thrown. */
  onBadLine?: (problem: BrokenLog) => void;
}

export function requireLog(dir: string): void {
  const found = existsSync(join(dir, CHECKPOINT_FILE)) || (existsSync(dir) && listSegments(dir).length > 0);
  if (!found) throw new Error(`there is no audit log in ${dir}`);
}

export function startCursor(): Cursor {
  return { segment: "", offset: 0, line: 0 };
}

/**
 * Yields the entries that are there when it starts, in order, holding one chunk of the log at a time. It is safe beside
 * writers, and leaves out an unfinished last line. It proves nothing about what it reads: that is `verifyLog`.
 */
export function* readEntries(options: ReadOptions): Generator<StoredEntry, void> {
  const { dir, onProgress, onBadLine, cursor = startCursor() } = options;
  requireLog(dir);
  // Listed first: a segment that has a successor in this list is complete before it is read.
  const segments = listSegments(dir).filter((name) => name >= cursor.segment);
  const total = sizeOf(dir, segments);
  let done = cursor.offset;

  for (const segment of segments) {
    if (segment !== cursor.segment) Object.assign(cursor, startCursor(), { segment });
    for (const line of readLines(join(dir, segment), cursor.offset)) {
      if (done >= total) return;
      cursor.offset += line.length + 1;
      cursor.line++;
      done += line.length + 1;
      onProgress?.(Math.min(done, total), total);
      const text = line.toString();
      let entry: AuditEntry;
      try {
        entry = parseEntry(text);
      } catch (error) {
        const place = { file: segment, line: cursor.line };
        const problem = new BrokenLog(place, `this line is not an audit entry: ${messageOf(error)}`);
        if (!onBadLine) throw problem;
        onBadLine(problem);
        continue;
      }
      yield { entry, text };
    }
  }
}
