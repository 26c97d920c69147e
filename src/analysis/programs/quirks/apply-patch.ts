import { operandsOf } from "../arguments.js";
import { touchFile } from "../files.js";
import type { Quirk } from "../run.js";

/** Codex trims a line before it looks for a marker, and to it U+0085 is white space. */
const MARKER = /^[\s\u0085]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

export interface Hunk {
  path: string;
  lines: string[];
  isNew: boolean;
  /** The file is deleted, or moved away. */
  goes: boolean;
}

/** Reads Codex's patch format. A line that could be a marker or context is taken as a marker, which only adds files. */
export function hunksOf(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of patch.split("\n")) {
    const [, kind, rest = ""] = MARKER.exec(line) ?? [];
    const last = hunks.at(-1);
    if (!kind) last?.lines.push(line);
    else {
      if (last && !last.isNew && kind === "Move to") last.goes = true;
      const isNew = kind === "Add File" || kind === "Move to";
      hunks.push({ path: rest.replaceAll("\u0085", " ").trim(), lines: [], isNew, goes: kind === "Delete File" });
    }
  }
  return hunks;
}

/** Codex puts this program on its shell's PATH. The patch is its operand or its input. */
export const applyPatch: Quirk = {
  act(run) {
    const given = operandsOf(run.parsed)[0]?.field;
    const span = run.argv[0]?.span ?? [0, 0];
    const patch = given ? !given.unknown && given.text : run.scope.stdin.text;
    if (typeof patch !== "string")
      run.analysis.collector.unknown("path", "apply_patch", "the patch is known only at run time", {
        command: run.command,
        span,
      });
    for (const { path: text, isNew, goes } of hunksOf(patch || "")) {
      if (!isNew) touchFile({ text, span }, { access: "read" }, run);
      touchFile({ text, span }, { access: goes ? "delete" : "write" }, run);
    }
    return undefined;
  },
};
