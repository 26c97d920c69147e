import { join } from "node:path";
import type { TreeHead } from "./checkpoint.js";
import { linkText } from "./entry.js";
import { BrokenLog, type Place } from "./errors.js";
import { leafHash } from "./merkle.js";
import { listSegments, readLines } from "./segments.js";
import type { Tip } from "./tip.js";

interface Break {
  dir: string;
  /** Stands just before the line that does not link to it. */
  tip: Tip;
  checkpoint: TreeHead;
  here: Place;
  previous: Place | undefined;
}

function linkOf(line: Buffer | undefined): { seq: number; prev: string; length: number } | undefined {
  const match = /^\{"seq":(0|[1-9]\d*),"prev":"([0-9a-f]{64})",/.exec(line?.toString("latin1", 0, 128) ?? "");
  return match ? { seq: Number(match[1]), prev: match[2] as string, length: match[0].length } : undefined;
}

function* linesAfter(dir: string, tip: Tip): Generator<Buffer, void> {
  for (const segment of listSegments(dir).filter((name) => name >= tip.segment)) {
    for (const line of readLines(join(dir, segment), segment === tip.segment ? tip.offset : 0)) yield Buffer.from(line);
  }
}

/** Whether the next line, or else the checkpoint, shows that `line` once stood at the tip. */
function isVouchedFor(line: Buffer, next: Buffer | undefined, { tip, checkpoint }: Break): boolean {
  const tree = tip.tree.copy();
  const leaf = leafHash(line);
  tree.add(leaf);
  return linkOf(next)?.prev === leaf || (tree.size === checkpoint.size && tree.root() === checkpoint.root);
}

/** A broken link lies between two lines. This finds which of them is at fault, and how. */
export function explainBreak(found: Break): BrokenLog {
  const { dir, tip, here, previous } = found;
  const [line, next] = linesAfter(dir, tip);
  const link = linkOf(line);
  const seq = tip.tree.size;
  if (!line || !link)
    return new BrokenLog(here, "this line does not begin with seq and prev: it was changed or inserted");

  const mended = Buffer.concat([Buffer.from(linkText(seq, tip.prev)), line.subarray(link.length)]);
  if (isVouchedFor(mended, next, found)) return new BrokenLog(here, "this line's seq or prev was changed");
  if (link.seq < seq) {
    return new BrokenLog(here, `this line has seq ${link.seq}: a line was inserted, repeated or moved`);
  }
  if (link.seq > seq) {
    const missing = link.seq === seq + 1 ? `entry ${seq} was` : `entries ${seq} to ${link.seq - 1} were`;
    const segment = here.line === 1 ? ", or the segment before this one is missing" : "";
    return new BrokenLog(here, `this line has seq ${link.seq}: ${missing} removed or moved${segment}`);
  }
  if (!previous || linkOf(next)?.prev === tip.prev) return new BrokenLog(here, "this line was changed or inserted");
  return new BrokenLog(previous, "this line was changed: its hash is not the prev of the next line");
}
