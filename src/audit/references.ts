import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { BUNDLES_FOLDER, bundleFile, hasBundle } from "./bundles.js";
import { parseEntry } from "./entry.js";
import { BrokenLog, blaming, type Place } from "./errors.js";
import { readIfPresent } from "./files.js";
import { sha256 } from "./merkle.js";
import { checkRotation, ROTATE_ACTION, type Rotation } from "./rotation.js";
import type { Tip } from "./tip.js";
import { RECOVER_ACTION, TORN_FOLDER, tornFile } from "./torn.js";

export interface StoredRotation extends Rotation {
  line: string;
}

/** Checks the entries that refer to something outside the chain: a key, a bundle or a torn line. */
export interface ReferenceCheck {
  rotations: StoredRotation[];
  /** Takes each chunk of a walk. Only lines with a reference that is new are parsed. */
  scan(text: string, bytes: Buffer): void;
}

/** The files of an audit folder that are named for their SHA-256, relative to it. */
export function listHashedFiles(dir: string): string[] {
  return [BUNDLES_FOLDER, TORN_FOLDER]
    .filter((folder) => existsSync(join(dir, folder)))
    .flatMap((folder) =>
      readdirSync(join(dir, folder))
        .filter((name) => !name.startsWith("."))
        .sort()
        .map((name) => `${folder}/${name}`),
    );
}

export function checkHashedFiles(dir: string): void {
  for (const file of listHashedFiles(dir)) {
    const hash = sha256(readIfPresent(join(dir, file)) ?? "");
    if (file !== bundleFile(hash) && file !== tornFile(hash)) {
      throw new BrokenLog({ file }, "the file was changed: its SHA-256 is not its name");
    }
  }
}

export function createReferenceCheck(dir: string, tip: Tip): ReferenceCheck {
  // Quotes within JSON strings are escaped, so no text in a command can match; a nested key can, hence the parse.
  const reference = /"action":"audit\.|"layers":\[[^\]\n]*\]/g;
  const stored = new Set<string>();
  const rotations: StoredRotation[] = [];

  function check(line: string): void {
    const entry = parseEntry(line);
    const { action, details } = entry;
    if (action === ROTATE_ACTION) {
      const rotation = checkRotation(entry);
      const current = rotations.at(-1)?.to ?? rotation.from;
      if (current.text !== rotation.from.text)
        throw new Error("this key rotation starts from a key that was not in use");
      rotations.push({ ...rotation, line });
    } else if (action === RECOVER_ACTION) {
      const file = tornFile(String(details.sha256));
      if (!existsSync(join(dir, file))) throw new Error(`the torn line that this entry records is missing: ${file}`);
    } else if (details.effect !== undefined && Array.isArray(details.layers)) {
      const missing = details.layers.find((hash) => !hasBundle(dir, hash));
      if (missing) throw new Error(`the policy bundle of this decision is missing: ${bundleFile(missing)}`);
      stored.add(`"layers":${JSON.stringify(details.layers)}`);
    }
  }

  function placeOfLineEndingAt(text: string, end: number): Place {
    let after = 0;
    for (let at = end; at < text.length - 1; at = text.indexOf("\n", at + 1)) after++;
    return { file: tip.segment, line: tip.line - after, seq: tip.tree.size - 1 - after };
  }

  return {
    rotations,
    scan(text, bytes) {
      reference.lastIndex = 1;
      for (let match = reference.exec(text); match; match = reference.exec(text)) {
        if (stored.has(match[0])) continue;
        const start = Math.max(text.lastIndexOf("\n", match.index), 0) + 1;
        const end = text.indexOf("\n", match.index);
        blaming(placeOfLineEndingAt(text, end), () => check(bytes.toString("utf8", start, end)));
        reference.lastIndex = end;
      }
    },
  };
}
