import { existsSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_FILE, type Checkpoint, isCheckpointOf, parseCheckpoint, VERIFIER_KEY_FILE } from "./checkpoint.js";
import { BrokenLog, blaming, failure, type Place } from "./errors.js";
import { readIfPresent } from "./files.js";
import { parseVerifierKey, type VerifierKey } from "./keys.js";
import { checkHashedFiles, createReferenceCheck, type StoredRotation } from "./references.js";
import type { Rotation } from "./rotation.js";
import { listSegments, type OnProgress, sizeOf } from "./segments.js";
import { emptyTip, type Tip } from "./tip.js";
import { placeOfLast, walkChain } from "./walk.js";

export interface VerifyOptions {
  dir: string;
  /** A verifier key that did not come from the folder. It may be any key that the log has had. */
  key?: VerifierKey;
  /** An earlier checkpoint that was kept elsewhere. */
  since?: Checkpoint;
  onProgress?: OnProgress;
  /** Called as the tip passes each entry, before the log as a whole is known to be intact. */
  onEntry?: (tip: Readonly<Tip>, checkpoint: Checkpoint) => void;
}

export interface IntactLog {
  ok: true;
  entries: number;
  /** Entries after the checkpoint. They are chained, but nobody has signed them. */
  unsigned: number;
  /** Bytes of an unfinished last line. */
  tornBytes: number;
  checkpoint: Checkpoint;
  /** The key that signed the checkpoint. */
  key: VerifierKey;
  rotations: StoredRotation[];
  notRuledOut: string[];
}

export type Verdict = IntactLog | { ok: false; problem: Place & { message: string } };

const WITHOUT_KEY =
  "the whole log was replaced and signed with another key (pass --key, a verifier key kept elsewhere)";
const WITHOUT_SINCE = "the key's holder rewrote the log or rolled it back (pass --since, a checkpoint kept elsewhere)";

function readPart<T>(dir: string, file: string, parse: (text: string) => T): T {
  const content = readIfPresent(join(dir, file));
  if (!content) throw new BrokenLog({ file }, "the file is missing");
  return blaming({ file }, () => parse(content.toString()));
}

/** Returns the key that signed the checkpoint. Rotations tie each key to the next, so trust in one extends to all. */
function checkKeys(checkpoint: Checkpoint, own: VerifierKey, rotations: Rotation[], options: VerifyOptions) {
  const first = rotations[0]?.from ?? own;
  const keyAt = (size: number) => rotations.findLast(({ seq }) => seq < size)?.to ?? first;
  const isKnown = ({ text }: VerifierKey) => text === first.text || rotations.some(({ to }) => to.text === text);
  const signer = keyAt(checkpoint.size);
  const { key, since } = options;
  const place = { file: CHECKPOINT_FILE };
  if (!isKnown(own)) throw new BrokenLog({ file: VERIFIER_KEY_FILE }, "it is not a key of this log");
  if (!isCheckpointOf(checkpoint, signer)) throw new BrokenLog(place, `it has no valid signature by ${signer.text}`);
  if (key && !isKnown(key)) {
    throw new BrokenLog(
      place,
      `it is signed by ${signer.text}, which is not the given key and no rotation leads to it`,
    );
  }
  if (since && !isCheckpointOf(since, keyAt(since.size))) {
    throw new BrokenLog(place, "the earlier checkpoint was not signed by this log's key");
  }
  return signer;
}

function check(options: VerifyOptions, segments: string[]): IntactLog {
  const { dir, key, since, onProgress, onEntry } = options;
  // Read before the segments, so that a writer at work can only make the log longer than they say.
  const checkpoint = readPart(dir, CHECKPOINT_FILE, parseCheckpoint);
  const own = readPart(dir, VERIFIER_KEY_FILE, parseVerifierKey);
  if (since && since.origin !== checkpoint.origin) {
    const origins = `it is of ${checkpoint.origin}, and the earlier checkpoint was of ${since.origin}`;
    throw new BrokenLog({ file: CHECKPOINT_FILE }, `this is another log: ${origins}`);
  }
  const total = sizeOf(dir, segments);
  const tip = emptyTip();
  const references = createReferenceCheck(dir, tip);
  let done = 0;

  const torn = walkChain(tip, {
    dir,
    checkpoint,
    onEntry() {
      if (tip.tree.size === since?.size && tip.tree.root() !== since.root) {
        throw new BrokenLog(
          placeOfLast(tip),
          "the log up to here was rewritten: the earlier checkpoint signed another",
        );
      }
      onEntry?.(tip, checkpoint);
    },
    onChunk(text, bytes) {
      references.scan(text, bytes);
      done += bytes.length - 1;
      onProgress?.(Math.min(done, total), total);
    },
  });

  const signer = checkKeys(checkpoint, own, references.rotations, options);
  if (since && since.size > checkpoint.size) {
    const counts = `it covers ${checkpoint.size} entries, and the earlier checkpoint covered ${since.size}`;
    throw new BrokenLog({ file: CHECKPOINT_FILE }, `the log was rolled back: ${counts}`);
  }
  checkHashedFiles(dir);
  return {
    ok: true,
    entries: tip.tree.size,
    unsigned: tip.tree.size - checkpoint.size,
    tornBytes: torn?.length ?? 0,
    checkpoint,
    key: signer,
    rotations: references.rotations,
    notRuledOut: [...(key ? [] : [WITHOUT_KEY]), ...(since ? [] : [WITHOUT_SINCE])],
  };
}

/** Reads the folder once and changes nothing. A broken log is a verdict; only a failure to read it is thrown. */
export function verifyLog(options: VerifyOptions): Verdict {
  const { dir, key, since } = options;
  try {
    const segments = listSegments(dir);
    const expected = key || since || [CHECKPOINT_FILE, VERIFIER_KEY_FILE].some((file) => existsSync(join(dir, file)));
    if (segments.length === 0 && !expected) throw new Error("the folder holds no audit log");
    return check(options, segments);
  } catch (error) {
    if (error instanceof BrokenLog) return { ok: false, problem: { ...error.place, message: error.reason } };
    throw failure("verify the audit log", dir, error);
  }
}
