import { setTimeout as sleep } from "node:timers/promises";
import type { AuditEntry } from "../../audit/entry.js";
import { reasonsOf, subjectOf, textOf, toolOf } from "../../audit/outline.js";
import { type StoredEntry, startCursor } from "../../audit/read.js";
import { listSegments } from "../../audit/segments.js";
import { printable } from "../terminal-text.js";
import { auditFolder, wholeNumber } from "./inputs.js";
import { printGroups, storedLine } from "./output.js";
import { type FilterFlags, select } from "./selection.js";

interface LogFlags extends FilterFlags {
  last?: string;
  follow?: boolean;
  json?: boolean;
}

const POLL_MS = 200;

/** The subject comes last, so that no command can pass for one of the other columns. */
function describe(entry: AuditEntry): string {
  const outcome = textOf(entry.details.effect) ?? entry.result;
  const rules = [...new Set(reasonsOf(entry).map(({ rule }) => rule))].join(",");
  const head = [String(entry.seq).padStart(6), entry.ts, textOf(entry.session) ?? "-", entry.actor];
  const rest = [entry.action.padEnd(18), outcome.padEnd(7), toolOf(entry), rules && `[${rules}]`, subjectOf(entry)];
  return printable([...head, ...rest].filter(Boolean).join("  "));
}

function lastOf<T>(items: Iterable<T>, count: number): T[] {
  const kept: T[] = [];
  for (const item of items) {
    if (kept.push(item) > 2 * count) kept.splice(0, kept.length - count);
  }
  return kept.slice(Math.max(kept.length - count, 0));
}

export async function log(dir: string | undefined, flags: LogFlags): Promise<void> {
  const last = flags.last === undefined ? undefined : wholeNumber("--last", flags.last);
  const folder = auditFolder(dir);
  const read = select(folder, flags);
  const cursor = startCursor();

  /** The newest two segments nearly always hold enough, and a long log is then not read. */
  function newest(count: number): StoredEntry[] {
    const segments = listSegments(folder);
    if (segments.length > 2) {
      const found = lastOf(read({ cursor: Object.assign(cursor, { segment: segments.at(-2) }) }), count);
      if (found.length === count) return found;
    }
    return lastOf(read({ cursor: Object.assign(cursor, startCursor()) }), count);
  }

  function* lines(entries: Iterable<StoredEntry>): Generator<string> {
    for (const { entry, text } of entries) yield flags.json ? storedLine(text) : describe(entry);
  }

  async function* groups(): AsyncGenerator<Iterable<string>> {
    yield lines(last === undefined ? read({ cursor }) : newest(last));
    while (flags.follow) {
      await sleep(POLL_MS);
      yield lines(read({ cursor }));
    }
  }

  await printGroups(groups());
}
