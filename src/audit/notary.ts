import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  CHECKPOINT_FILE,
  type Checkpoint,
  isCheckpointOf,
  parseCheckpoint,
  signCheckpoint,
  VERIFIER_KEY_FILE,
} from "./checkpoint.js";
import { parseEntry } from "./entry.js";
import { BrokenLog, blaming } from "./errors.js";
import { readIfPresent, replaceFile, storeFile, syncFolder } from "./files.js";
import { generateSignerKey, parseSignerKey, type SignerKey } from "./keys.js";
import { Tree } from "./merkle.js";
import { ROTATE_ACTION } from "./rotation.js";
import { lineAt, listSegments } from "./segments.js";
import type { Tip } from "./tip.js";

/** Keeps a log's private key and checkpoint. Every method needs the writers' lock. */
export interface Notary {
  /** The checkpoint on disk, its signature checked. */
  read(): Checkpoint;
  /** The entries under `tree` must be on disk already: a checkpoint never promises what a power cut could take. */
  sign(tree: Tree): Checkpoint;
  /** Stores a next key. It takes over when `settle` finds its rotation at the end of the log. */
  prepareRotation(): { from: SignerKey; to: SignerKey };
  /** Completes a rotation whose entry was written, and forgets one whose entry was not. */
  settle(tip: Tip, sync: () => void): Checkpoint | undefined;
}

function readKey(file: string, known?: SignerKey): SignerKey {
  const text = readIfPresent(file)?.toString();
  if (text === undefined) throw new BrokenLog({ file }, "the private key that signs this log is missing");
  return known && text === `${known.text}\n` ? known : blaming({ file }, () => parseSignerKey(text));
}

function endsWithRotationTo(dir: string, tip: Tip, key: SignerKey): boolean {
  const line = lineAt(join(dir, tip.segment), tip.line);
  if (!line) return false;
  const { action, details } = parseEntry(line.toString());
  return action === ROTATE_ACTION && details.to === key.verifier.text;
}

/**
 * The empty tree is signed before the first segment is made, so segments without a checkpoint are always damage.
 * No key signs two logs, or deleting the folder would get anyone a fresh log that the trusted key vouches for.
 */
function startLog(dir: string, keyFile: string): void {
  if (existsSync(keyFile)) renameSync(keyFile, `${keyFile}.${readKey(keyFile).verifier.id}.old`);
  const key = generateSignerKey();
  storeFile(keyFile, `${key.text}\n`);
  storeFile(join(dir, VERIFIER_KEY_FILE), `${key.verifier.text}\n`);
  storeFile(join(dir, CHECKPOINT_FILE), signCheckpoint(new Tree(), [key]).signed);
}

export function openNotary(dir: string, keyFile: string): Notary {
  const checkpointFile = join(dir, CHECKPOINT_FILE);
  const verifierFile = join(dir, VERIFIER_KEY_FILE);
  const nextKeyFile = `${keyFile}.next`;
  if (!existsSync(checkpointFile) && listSegments(dir).length === 0) startLog(dir, keyFile);
  let key = readKey(keyFile);
  let known: Checkpoint | undefined;

  function sign(tree: Tree): Checkpoint {
    const checkpoint = signCheckpoint(tree, [key]);
    replaceFile(checkpointFile, checkpoint.signed);
    known = checkpoint;
    return checkpoint;
  }

  return {
    sign,
    read() {
      const place = { file: CHECKPOINT_FILE };
      const signed = readIfPresent(checkpointFile)?.toString();
      if (signed === undefined) throw new BrokenLog(place, "the file is missing");
      if (signed === known?.signed) return known;
      const checkpoint = blaming(place, () => parseCheckpoint(signed));
      key = readKey(keyFile, key);
      if (!isCheckpointOf(checkpoint, key.verifier)) throw new BrokenLog(place, `it is not signed by ${keyFile}`);
      if (readIfPresent(verifierFile)?.toString() !== `${key.verifier.text}\n` && !existsSync(nextKeyFile)) {
        throw new BrokenLog({ file: VERIFIER_KEY_FILE }, `it is missing, or is not the verifier key of ${keyFile}`);
      }
      known = checkpoint;
      return checkpoint;
    },
    prepareRotation() {
      const to = generateSignerKey(key.verifier.name);
      storeFile(nextKeyFile, `${to.text}\n`);
      return { from: key, to };
    },
    settle(tip, sync) {
      if (!existsSync(nextKeyFile)) return undefined;
      const next = readKey(nextKeyFile);
      if (!endsWithRotationTo(dir, tip, next)) {
        rmSync(nextKeyFile);
        return undefined;
      }
      sync();
      // While the key files change, the checkpoint holds under either key.
      storeFile(checkpointFile, signCheckpoint(tip.tree, [key, next]).signed);
      storeFile(verifierFile, `${next.verifier.text}\n`);
      renameSync(nextKeyFile, keyFile);
      syncFolder(dirname(keyFile));
      key = next;
      return sign(tip.tree);
    },
  };
}
