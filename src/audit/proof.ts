// Inclusion proofs: https://c2sp.org/tlog-proof. The extra data is the entry's line, then each key rotation's line.
import { join } from "node:path";
import { type Checkpoint, isCheckpointOf, parseCheckpoint } from "./checkpoint.js";
import { parseEntry } from "./entry.js";
import { BrokenLog } from "./errors.js";
import type { VerifierKey } from "./keys.js";
import { auditPathRanges, leafHash, rootFromPath, Tree } from "./merkle.js";
import { decodeBase64 } from "./note.js";
import type { StoredEntry } from "./read.js";
import { checkRotation } from "./rotation.js";
import { lineAt, NEWLINE, type OnProgress } from "./segments.js";
import { verifyLog } from "./verify.js";

const HEADER = "c2sp.org/tlog-proof@v1";

export interface ProvenEntry extends StoredEntry {
  checkpoint: Checkpoint;
}

/** Verifies the whole log on the way, and throws `BrokenLog` rather than vouch for an entry of a broken one. */
export function proveEntry(dir: string, seq: number, onProgress?: OnProgress): string {
  let siblings: { start: number; end: number; tree: Tree }[] | undefined;
  let line: Buffer | undefined;
  const verdict = verifyLog({
    dir,
    onProgress,
    onEntry(tip, { size }) {
      const index = tip.tree.size - 1;
      siblings ??= auditPathRanges(seq, size).map((range) => ({ ...range, tree: new Tree() }));
      siblings.find(({ start, end }) => start <= index && index < end)?.tree.add(tip.prev);
      if (index === seq) line = lineAt(join(dir, tip.segment), tip.line);
    },
  });
  if (!verdict.ok) throw new BrokenLog(verdict.problem, verdict.problem.message);
  const { checkpoint, entries, rotations } = verdict;
  if (!line || !siblings) throw new Error(`there is no entry ${seq}: the log has ${entries}, numbered from 0`);
  if (seq >= checkpoint.size) throw new Error(`no checkpoint covers entry ${seq} yet; the next writer signs one`);

  const extra = Buffer.concat([line, Buffer.from(`\n${rotations.map((rotation) => `${rotation.line}\n`).join("")}`)]);
  const path = siblings.map(({ tree }) => Buffer.from(tree.root(), "hex").toString("base64"));
  return [HEADER, `extra ${extra.toString("base64")}`, `index ${seq}`, ...path, "", checkpoint.signed].join("\n");
}

/** Trust passes only forward: a key that was replaced may have been stolen, and its successor does not vouch for it. */
function keysFrom(trusted: VerifierKey, rotationLines: string[]): VerifierKey[] {
  const keys = [trusted];
  for (const line of rotationLines) {
    const { from, to } = checkRotation(parseEntry(line));
    if (from.text === keys.at(-1)?.text) keys.push(to);
  }
  return keys;
}

/** Throws, with the reason, unless `key` or a key that it was rotated to signed a tree that holds the entry. */
export function checkProof(proof: string, key: VerifierKey): ProvenEntry {
  const blank = proof.indexOf("\n\n");
  const [header, extraLine = "", indexLine = "", ...hashes] = proof.slice(0, blank).split("\n");
  if (
    blank < 0 ||
    header !== HEADER ||
    !extraLine.startsWith("extra ") ||
    !/^index (0|[1-9]\d{0,14})$/.test(indexLine)
  ) {
    throw new Error("it is not a proof of an audit entry");
  }
  const checkpoint = parseCheckpoint(proof.slice(blank + 2));
  const extra = decodeBase64(extraLine.slice("extra ".length));
  const line = extra.subarray(0, extra.indexOf(NEWLINE));
  const path = hashes.map((hash) => decodeBase64(hash));
  const hex = path.map((hash) => hash.toString("hex"));
  const root = rootFromPath(leafHash(line), Number(indexLine.slice("index ".length)), checkpoint.size, hex);
  if (path.some((hash) => hash.length !== 32) || root !== checkpoint.root) {
    throw new Error("the entry is not in the tree that the checkpoint describes");
  }
  const rotationLines = extra.subarray(line.length).toString().split("\n").filter(Boolean);
  if (!keysFrom(key, rotationLines).some((each) => isCheckpointOf(checkpoint, each))) {
    throw new Error("the checkpoint is not signed by the given key, or by one that it was rotated to");
  }
  const text = line.toString();
  return { entry: parseEntry(text), text, checkpoint };
}
