import { type Filter, matches } from "../../audit/filter.js";
import { type ReadOptions, readEntries, requireLog, type StoredEntry } from "../../audit/read.js";
import { reportBroken } from "./output.js";

export type FilterFlags = Partial<Record<keyof Filter, string>>;

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** Entries are stamped and shown in UTC, so a time without a zone is UTC too. */
function parseTime(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, count, unit] = /^(\d+)([smhd])$/.exec(text) ?? [];
  if (unit) return Date.now() - Number(count) * (UNIT_MS[unit] as number);
  const [, day = "", clock = "00:00", zone = "Z"] = TIME.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${zone}`);
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new Error(`${flag} takes a time such as 2027-01-31 or 2027-01-31T09:00Z, or an age such as 2h, not "${text}"`);
}

/** Checks the folder and the flags, and returns a reader of the entries that match. It reports and skips bad lines. */
export function select(dir: string, flags: FilterFlags): (options: Omit<ReadOptions, "dir">) => Iterable<StoredEntry> {
  const filter = { ...flags, since: parseTime("--since", flags.since), until: parseTime("--until", flags.until) };
  requireLog(dir);
  return function* (options) {
    for (const stored of readEntries({ ...options, dir, onBadLine: reportBroken })) {
      if (matches(stored.entry, filter)) yield stored;
    }
  };
}
