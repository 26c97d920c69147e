// The tip at the last checkpoint, kept so that opening a log need not read it, and so that a folder put back to an
// earlier state is noticed. It can only make a writer refuse: the tree in it must lead to the signed root, and without
// it the log is read from its start.
import { constants, ftruncateSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, withFile } from "./files.js";
import { sha256, Tree } from "./merkle.js";
import { listSegments } from "./segments.js";
import type { Tip } from "./tip.js";

export interface Resume {
  tip: Tip;
  /** Whether the files look as they did, but for appends. */
  untouched: boolean;
}

/** Changes when `state` does, and when anything but an append has touched the segments that it stands for. */
function seal(dir: string, state: string, segment: string): string {
  const closed = listSegments(dir).filter((name) => name < segment);
  const stamps = closed.map((name) => {
    const { size, ctimeMs } = statSync(join(dir, name));
    return `${name} ${size} ${ctimeMs}`;
  });
  return sha256([state, ...stamps].join("\n"));
}

export function saveResume(file: string, dir: string, origin: string, tip: Tip): void {
  const state = JSON.stringify({ ...tip, origin, changed: statSync(join(dir, tip.segment)).ctimeMs });
  const text = `${seal(dir, state, tip.segment)} ${sha256(state)} ${state}`;
  // Truncating to nothing first would make ext4 flush the file when it is closed.
  withFile(file, constants.O_WRONLY | constants.O_CREAT, (fd) => ftruncateSync(fd, writeSync(fd, text)));
}

export function loadResume(file: string, dir: string, origin: string): Resume | undefined {
  const [, sealed, sum, state = ""] = /^(\w+) (\w+) (.+)$/.exec(readIfPresent(file)?.toString() ?? "") ?? [];
  if (sum !== sha256(state)) return undefined;
  const { changed, origin: savedFor, ...tip }: Tip & { changed: number; origin: string } = JSON.parse(state);
  if (savedFor !== origin) return undefined;
  const now = statSync(join(dir, tip.segment), { throwIfNoEntry: false });
  const onlyGrown =
    now !== undefined && (now.size > tip.offset || (now.size === tip.offset && now.ctimeMs === changed));
  return {
    tip: { ...tip, tree: new Tree(tip.tree.size, tip.tree.peaks) },
    untouched: onlyGrown && sealed === seal(dir, state, tip.segment),
  };
}
