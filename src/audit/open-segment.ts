import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BrokenLog } from "./errors.js";
import { FILE_MODE, syncFolder } from "./files.js";

export interface OpenSegment {
  name: string;
  /** Its length now. Throws if it is shorter than `atLeast`, or if its name no longer leads to the open file. */
  length(atLeast: number): number;
  /** Adds all of `bytes` after the first `length`, or none of them. */
  append(bytes: Buffer, length: number, durable: boolean): void;
  sync(): void;
  close(): void;
}

export function openSegment(dir: string, name: string): OpenSegment {
  const path = join(dir, name);
  const fd = openSync(path, "a", FILE_MODE);
  const { ino } = fstatSync(fd);

  return {
    name,
    length(atLeast) {
      const now = statSync(path, { throwIfNoEntry: false });
      if (now?.ino === ino && now.size >= atLeast) return now.size;
      throw new BrokenLog({ file: name }, "the segment was cut, replaced or removed while it was being written");
    },
    append(bytes, length, durable) {
      // Whoever writes a segment's first line makes its name durable; its maker may have died before it could.
      if (length === 0) syncFolder(dir);
      try {
        writeFileSync(fd, bytes);
        if (durable) fdatasyncSync(fd);
      } catch (error) {
        ftruncateSync(fd, length);
        throw error;
      }
    },
    sync: () => fdatasyncSync(fd),
    close: () => closeSync(fd),
  };
}
