import { existsSync } from "node:fs";
import { CHECKPOINT_FILE } from "./checkpoint.js";
import { encodeEvent } from "./entry.js";
import { BrokenLog } from "./errors.js";
import { findEnd } from "./find-end.js";
import { openNotary } from "./notary.js";
import { openSegment } from "./open-segment.js";
import { saveResume } from "./resume.js";
import { rotationEvent } from "./rotation.js";
import { segmentName } from "./segments.js";
import { chainEvents, copyTip, enterSegment, type Tip } from "./tip.js";
import { setTornLineAside } from "./torn.js";
import { walkChain } from "./walk.js";

const SCRATCH_BYTES = 256 * 1024;

export interface WriterOptions {
  dir: string;
  keyFile: string;
  resumeFile: string;
  segmentBytes: number;
  tenant: string | undefined;
}

/** One process's hand on the chain. Opening it, and every method but `unsigned` and `close`, needs the writers' lock. */
export interface Writer {
  /** Writes all of the encoded events or none, and returns the seq of the first. */
  append(events: string[], durable: boolean): number;
  /** How many entries lay after the checkpoint when this writer last looked. */
  unsigned(): number;
  checkpoint(): void;
  rotateKey(actor: string): { seq: number; verifierKey: string };
  close(): void;
}

export function openWriter({ dir, keyFile, resumeFile, segmentBytes, tenant }: WriterOptions): Writer {
  const notary = openNotary(dir, keyFile);
  let signed = notary.read();
  const found = findEnd(dir, signed, resumeFile);
  let { tip, resumed } = found;
  if (!tip.segment) enterSegment(tip, segmentName(0));
  let segment = openSegment(dir, tip.segment);
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  /** Nothing may follow a rotation entry or a torn line until its repair has gone through. */
  let repaired = false;

  function moveTo(next: Tip): void {
    if (next.segment !== segment.name) {
      const opened = openSegment(dir, next.segment);
      segment.close();
      segment = opened;
    }
    tip = next;
  }

  function repair(torn: Buffer | undefined): void {
    repaired = false;
    signed = notary.settle(tip, segment.sync) ?? signed;
    if (torn) tip = setTornLineAside(dir, tip, torn, tenant);
    repaired = true;
  }

  /** Takes in what other writers have added. They sign only at the end of the log, so never behind this tip. */
  function catchUp(): void {
    segment.length(tip.offset);
    const checkpoint = notary.read();
    if (checkpoint.size < tip.tree.size && checkpoint.note.text !== signed.note.text) {
      throw new BrokenLog({ file: CHECKPOINT_FILE }, "it was replaced by an older one while the log was being written");
    }
    const next = copyTip(tip);
    const torn = walkChain(next, { dir, checkpoint });
    moveTo(next);
    signed = checkpoint;
    repair(torn);
  }

  function isBehind(): boolean {
    if (segment.length(tip.offset) > tip.offset || notary.read() !== signed) return true;
    return tip.line > 0 && existsSync(`${dir}/${segmentName(tip.tree.size)}`);
  }

  function append(events: string[], durable: boolean): number {
    if (!repaired || isBehind()) catchUp();
    if (tip.offset >= segmentBytes) {
      // Nothing syncs a segment once another follows it.
      segment.sync();
      const next = copyTip(tip);
      enterSegment(next, segmentName(tip.tree.size));
      moveTo(next);
    }
    const chained = chainEvents(tip, events, scratch);
    segment.append(chained.bytes, tip.offset, durable);
    tip = chained.tip;
    return tip.tree.size - events.length;
  }

  try {
    repair(found.torn);
  } catch (error) {
    segment.close();
    throw error;
  }

  return {
    append,
    unsigned: () => tip.tree.size - signed.size,
    checkpoint() {
      catchUp();
      if (tip.tree.size > signed.size) {
        segment.sync();
        signed = notary.sign(tip.tree);
      } else if (resumed) {
        return;
      }
      saveResume(resumeFile, dir, signed.origin, tip);
      resumed = true;
    },
    rotateKey(actor) {
      catchUp();
      const { from, to } = notary.prepareRotation();
      const seq = append([encodeEvent(rotationEvent(from, to, tip.tree.size, tip.prev, actor), tenant)], true);
      repair(undefined);
      return { seq, verifierKey: to.verifier.text };
    },
    close: () => segment.close(),
  };
}
