import { hash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const MAX_LABELS = 64;
const MAX_LENGTH = 256;

/** What the rules have noted about a session. Labels are only ever added, so several processes can share the file. */
export interface Labels {
  list(): string[];
  /** They are on disk when this returns. Throws at the limit, since a label that is dropped could loosen a rule. */
  add(labels: readonly string[]): void;
}

export function checkLabels(labels: readonly string[]): void {
  if (labels.length > MAX_LABELS || labels.some((label) => label.length > MAX_LENGTH))
    throw new Error(`the policy's labels pass the limit of ${MAX_LABELS} a session, of ${MAX_LENGTH} characters each`);
}

/** `shared` is set where another process may use the same session. */
export function openLabels(folder: string, id: string, shared: boolean): Labels {
  const file = join(folder, `${hash("sha256", id)}.labels`);
  const known = new Set<string>();

  function list(): string[] {
    // The last piece is empty, or a line that a crash cut short before its call ran.
    const lines = shared && existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    for (const line of lines) if (/^"(?:[^"\\]|\\.)*"$/.test(line)) known.add(JSON.parse(line));
    return [...known].sort();
  }

  return {
    list,
    add(labels) {
      const fresh = labels.filter((label) => !known.has(label));
      if (fresh.length === 0) return;
      checkLabels([...known, ...fresh]);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      appendFileSync(file, `\n${fresh.map((label) => `${JSON.stringify(label)}\n`).join("")}`, { flush: true });
      for (const label of fresh) known.add(label);
    },
  };
}
