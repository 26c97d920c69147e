import { toOcsf } from "../../audit/ocsf.js";
import type { StoredEntry } from "../../audit/read.js";
import { CSV_HEADER, csvRow } from "./csv.js";
import { auditFolder } from "./inputs.js";
import { print, printableJson, storedLine } from "./output.js";
import { withProgress } from "./progress.js";
import { type FilterFlags, select } from "./selection.js";

interface Format {
  header?: string;
  ending?: string;
  line(stored: StoredEntry): string;
}

const FORMATS = {
  jsonl: { line: ({ text }) => storedLine(text) },
  csv: { header: CSV_HEADER, ending: "\r\n", line: ({ entry }) => csvRow(entry) },
  ocsf: { line: ({ entry }) => printableJson(JSON.stringify(toOcsf(entry))) },
} satisfies Record<string, Format>;

function* lines(format: Format, entries: Iterable<StoredEntry>): Generator<string> {
  if (format.header) yield format.header;
  for (const stored of entries) yield format.line(stored);
}

export async function exportEntries(
  dir: string | undefined,
  flags: FilterFlags & { format: keyof typeof FORMATS },
): Promise<void> {
  const format: Format = FORMATS[flags.format];
  const read = select(auditFolder(dir), flags);
  await withProgress((onProgress) =>
    print(lines(format, read(process.stdout.isTTY ? {} : { onProgress })), format.ending),
  );
}
