import { join } from "node:path";
import type { TreeHead } from "./checkpoint.js";
import { explainBreak } from "./diagnosis.js";
import { linkText, parseEntry } from "./entry.js";
import { BrokenLog, messageOf, type Place } from "./errors.js";
import { listSegments, readChunks, segmentName } from "./segments.js";
import { enterSegment, passLine, type Tip } from "./tip.js";

export interface WalkOptions {
  dir: string;
  /** The log must pass through this tree, unless the tip is already beyond it. */
  checkpoint: TreeHead;
  /** Called once the tip has passed each entry. */
  onEntry?: () => void;
  /** Called once the tip has passed each run of lines; `text` is `bytes` as Latin-1, and both start at index 1. */
  onChunk?: (text: string, bytes: Buffer) => void;
}

export function placeOfLast(tip: Tip): Place {
  return { file: tip.segment, line: tip.line, seq: tip.tree.size - 1 };
}

function placeOfNext(tip: Tip): Place {
  return { file: tip.segment || "*.jsonl", line: tip.line + 1, seq: tip.tree.size };
}

function checkRoot(tip: Tip, checkpoint: TreeHead): void {
  if (tip.tree.root() === checkpoint.root) return;
  throw new BrokenLog(
    tip.tree.size === 0 ? { file: "checkpoint" } : placeOfLast(tip),
    "the log up to here is not what the checkpoint signed: this line was changed, or an earlier one was and the chain was rebuilt",
  );
}

function checkUnsigned(tip: Tip, line: string): void {
  try {
    parseEntry(line);
  } catch (error) {
    throw new BrokenLog(placeOfLast(tip), `this line is not an audit entry: ${messageOf(error)}`);
  }
}

/**
 * Moves `tip` to the end of the log, and throws `BrokenLog` at the first line that does not belong. The checkpoint
 * vouches for the content of the lines that it covers, so only later ones are parsed. Returns the bytes after the last
 * line feed, if there are any.
 */
export function walkChain(tip: Tip, { dir, checkpoint, onEntry, onChunk }: WalkOptions): Buffer | undefined {
  const segments = listSegments(dir).filter((name) => name >= tip.segment);
  let endOfPrevious: Place | undefined;
  let torn: Buffer | undefined;

  if (tip.segment && segments[0] !== tip.segment) throw new BrokenLog({ file: tip.segment }, "the segment is missing");
  if (tip.tree.size === checkpoint.size) checkRoot(tip, checkpoint);

  for (const segment of segments) {
    if (torn) throw new BrokenLog(placeOfNext(tip), "this line has no end, yet another segment follows it");
    if (segment !== tip.segment) {
      if (tip.line > 0) endOfPrevious = placeOfLast(tip);
      enterSegment(tip, segment);
    }
    const firstSeq = tip.tree.size - tip.line;
    for (const bytes of readChunks(join(dir, segment), tip.offset)) {
      const text = bytes.toString("latin1");
      if (!text.endsWith("\n")) {
        torn = Buffer.from(bytes.subarray(1));
        break;
      }
      for (let start = 1; start < text.length; ) {
        const end = text.indexOf("\n", start);
        const link = linkText(tip.tree.size, tip.prev);
        if (text.slice(start, start + link.length) !== link) {
          const previous = tip.line > 0 ? placeOfLast(tip) : endOfPrevious;
          throw explainBreak({ dir, tip, checkpoint, here: placeOfNext(tip), previous });
        }
        passLine(tip, bytes, start, end);
        if (tip.tree.size === checkpoint.size) checkRoot(tip, checkpoint);
        if (tip.tree.size > checkpoint.size) checkUnsigned(tip, bytes.toString("utf8", start, end));
        onEntry?.();
        start = end + 1;
      }
      onChunk?.(text, bytes);
    }
    // Checked last, because a broken link says more.
    if (segment !== segmentName(firstSeq)) {
      throw new BrokenLog(
        { file: segment },
        `the file was added or renamed, or one before it is missing: the segment here is ${segmentName(firstSeq)}`,
      );
    }
  }

  if (tip.tree.size < checkpoint.size) {
    const counts = `the checkpoint covers ${checkpoint.size} entries and ${tip.tree.size} are here`;
    throw new BrokenLog(placeOfNext(tip), `the log was cut short, or its last segment is missing: ${counts}`);
  }
  return torn;
}
