// Checkpoints: https://c2sp.org/tlog-checkpoint
import type { SignerKey, VerifierKey } from "./keys.js";
import type { Tree } from "./merkle.js";
import { decodeBase64, isSignedBy, type Note, parseNote, signNote } from "./note.js";

export const CHECKPOINT_FILE = "checkpoint";
export const VERIFIER_KEY_FILE = "verifier.key";

export interface TreeHead {
  size: number;
  /** Hex. */
  root: string;
}

export interface Checkpoint extends TreeHead {
  origin: string;
  note: Note;
  /** The whole signed note, as stored. */
  signed: string;
}

export function parseCheckpoint(signed: string): Checkpoint {
  const note = parseNote(signed);
  const [, origin, size, encoded] = /^(.+)\n(0|[1-9]\d{0,14})\n(\S{43}=)\n(?:.+\n)*$/.exec(note.text) ?? [];
  if (origin === undefined || encoded === undefined) throw new Error("it is not a checkpoint");
  return { origin, size: Number(size), root: decodeBase64(encoded).toString("hex"), note, signed };
}

export function signCheckpoint(tree: Tree, signers: [SignerKey, ...SignerKey[]]): Checkpoint {
  const root = Buffer.from(tree.root(), "hex").toString("base64");
  return parseCheckpoint(signNote(`${signers[0].verifier.name}\n${tree.size}\n${root}\n`, signers));
}

export function isCheckpointOf(checkpoint: Checkpoint, key: VerifierKey): boolean {
  return checkpoint.origin === key.name && isSignedBy(checkpoint.note, key);
}
