import { FIRST_PREV, FORMAT_VERSION, linkText } from "./entry.js";
import { leafHashWithin, Tree } from "./merkle.js";
import { NEWLINE } from "./segments.js";

/** All that must be known of a log's first `tree.size` entries to check or to write the next. */
export interface Tip {
  tree: Tree;
  /** The leaf hash of the last entry. */
  prev: string;
  /** Empty until the first segment is entered. */
  segment: string;
  /** How many bytes and lines of `segment` lie behind. */
  offset: number;
  line: number;
}

const HEAD_BYTES = 160;

export function emptyTip(): Tip {
  return { tree: new Tree(), prev: FIRST_PREV, segment: "", offset: 0, line: 0 };
}

export function copyTip(tip: Tip): Tip {
  return { ...tip, tree: tip.tree.copy() };
}

export function enterSegment(tip: Tip, segment: string): void {
  tip.segment = segment;
  tip.offset = 0;
  tip.line = 0;
}

/** Moves the tip past the line `bytes[start, end)` and its line feed. */
export function passLine(tip: Tip, bytes: Buffer, start: number, end: number): void {
  tip.prev = leafHashWithin(bytes, start, end);
  tip.tree.add(tip.prev);
  tip.offset += end - start + 1;
  tip.line++;
}

/**
 * Chains encoded events onto a tip. Returns their lines and the tip after them, and leaves `from` as it was. The lines
 * are put in `scratch` if they are sure to fit, which saves measuring them.
 */
export function chainEvents(from: Tip, events: string[], scratch?: Buffer): { bytes: Buffer; tip: Tip } {
  const tip = copyTip(from);
  const stamp = `"v":${FORMAT_VERSION},"ts":"${new Date().toISOString()}"`;
  const fits = scratch && events.reduce((sum, event) => sum + HEAD_BYTES + 3 * event.length, 1) <= scratch.length;
  const bytes = fits
    ? scratch
    : Buffer.allocUnsafe(events.reduce((sum, event) => sum + HEAD_BYTES + Buffer.byteLength(event), 1));
  let start = 1;
  for (const event of events) {
    const joint = start + bytes.write(linkText(tip.tree.size, tip.prev) + stamp, start, "latin1");
    const end = joint + bytes.write(event, joint);
    // The event's opening brace becomes the comma that joins it to the head.
    bytes[joint] = 0x2c;
    bytes[end] = NEWLINE;
    passLine(tip, bytes, start, end);
    start = end + 1;
  }
  return { bytes: bytes.subarray(1, start), tip };
}
