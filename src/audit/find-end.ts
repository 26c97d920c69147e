import { CHECKPOINT_FILE, type Checkpoint } from "./checkpoint.js";
import { BrokenLog } from "./errors.js";
import type { Tree } from "./merkle.js";
import { loadResume } from "./resume.js";
import { emptyTip, type Tip } from "./tip.js";
import { walkChain } from "./walk.js";

export interface End {
  tip: Tip;
  torn: Buffer | undefined;
  /** Whether the saved tip was of use. */
  resumed: boolean;
}

/** A power cut can take back the newest checkpoint, but never the entries under it, which were synced first. */
function checkStillHolds(dir: string, signed: Tree, resumeFile: string): void {
  try {
    walkChain(emptyTip(), { dir, checkpoint: { size: signed.size, root: signed.root() } });
  } catch (error) {
    if (!(error instanceof BrokenLog)) throw error;
    const evidence = `${signed.size} entries were signed, says ${resumeFile}, and they are not all here`;
    throw new BrokenLog({ file: CHECKPOINT_FILE }, `the log was rolled back: ${evidence}`);
  }
}

/** Finds where a writer may go on, and throws `BrokenLog` if the log disagrees with what was last signed. */
export function findEnd(dir: string, checkpoint: Checkpoint, resumeFile: string): End {
  const saved = loadResume(resumeFile, dir, checkpoint.origin);
  if (saved && saved.tip.tree.size > checkpoint.size) {
    checkStillHolds(dir, saved.tip.tree, resumeFile);
  } else if (saved?.untouched) {
    try {
      return { tip: saved.tip, torn: walkChain(saved.tip, { dir, checkpoint }), resumed: true };
    } catch (error) {
      // The fault may be the cache's. Only the log itself can tell.
      if (!(error instanceof BrokenLog)) throw error;
    }
  }
  const tip = emptyTip();
  return { tip, torn: walkChain(tip, { dir, checkpoint }), resumed: false };
}
