import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_FILE, parseCheckpoint, VERIFIER_KEY_FILE } from "./checkpoint.js";
import { BrokenLog, blaming } from "./errors.js";
import { sha256 } from "./merkle.js";
import { listHashedFiles } from "./references.js";
import type { S3Folder } from "./s3.js";
import type { OnProgress } from "./segments.js";
import { verifyLog } from "./verify.js";

export interface Archived {
  /** How many entries the archive's checkpoint covers now. */
  entries: number;
  uploaded: string[];
}

/**
 * Makes `folder` a copy of the log up to its checkpoint. The archive is a witness: a log that does not continue the
 * archived checkpoint is a `BrokenLog`, and nothing is uploaded.
 */
export async function archiveLog(dir: string, folder: S3Folder, onProgress?: OnProgress): Promise<Archived> {
  const earlier = await folder.find(CHECKPOINT_FILE, "GET");
  const since = earlier && blaming({ file: "the archive's checkpoint" }, () => parseCheckpoint(earlier.text));
  const signedBytes = new Map<string, number>();
  const verdict = verifyLog({
    dir,
    since,
    onProgress,
    onEntry(tip, { size }) {
      if (tip.tree.size <= size) signedBytes.set(tip.segment, tip.offset);
    },
  });
  if (!verdict.ok) throw new BrokenLog(verdict.problem, verdict.problem.message);
  const { checkpoint, key } = verdict;
  const uploaded: string[] = [];

  /** An archived file only ever grows: no byte of it is replaced by another. */
  async function extend(file: string, content: Buffer): Promise<void> {
    const stored = await folder.find(file, "HEAD");
    if (stored && stored.sha256 !== sha256(content.subarray(0, stored.bytes))) {
      throw new BrokenLog({ file }, "it does not continue the file of this name in the archive");
    }
    if (stored?.bytes === content.length) return;
    await folder.put(file, content, stored);
    uploaded.push(file);
  }

  async function replace(file: string, text: string, stored: typeof earlier): Promise<void> {
    if (stored?.text === text) return;
    await folder.put(file, Buffer.from(text), stored);
    uploaded.push(file);
  }

  // Each file goes up after what it refers to, so an archive that was interrupted still verifies.
  for (const file of listHashedFiles(dir)) await extend(file, readFileSync(join(dir, file)));
  for (const [file, bytes] of signedBytes) await extend(file, readFileSync(join(dir, file)).subarray(0, bytes));
  await replace(VERIFIER_KEY_FILE, `${key.text}\n`, await folder.find(VERIFIER_KEY_FILE, "GET"));
  const kept = `checkpoints/${String(checkpoint.size).padStart(16, "0")}`;
  if (!(await folder.find(kept, "HEAD"))) await replace(kept, checkpoint.signed, undefined);
  await replace(CHECKPOINT_FILE, checkpoint.signed, earlier);
  return { entries: checkpoint.size, uploaded };
}
