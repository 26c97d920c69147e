// Entries as the rows of an RFC 4180 file that is safe to open in a spreadsheet.
import type { AuditEntry } from "../../audit/entry.js";
import { reasonsOf, subjectOf, textOf, toolOf } from "../../audit/outline.js";
import { printable } from "../terminal-text.js";
import { printableJson } from "./output.js";

const FIELDS = [
  "seq",
  "ts",
  "event_id",
  "tenant",
  "session",
  "call_id",
  "actor",
  "actor_type",
  "action",
  "resource",
  "resource_id",
  "result",
  "ip",
  "ua",
] as const;

export const CSV_HEADER = [...FIELDS, "tool", "effect", "rules", "subject", "details"].join(",");

const FORMULA = /^[\s"]*[=+\-@＝＋－＠]/;
/** Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon, whatever the quotes. */
const SEMICOLON_BEFORE_FORMULA = /;(?=[\s"]*[=+\-@＝＋－＠])/g;

function cell(value: unknown): string {
  const text = printable(textOf(value) ?? "").replace(SEMICOLON_BEFORE_FORMULA, "\\u003b");
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function csvRow(entry: AuditEntry): string {
  const rules = reasonsOf(entry).map(({ rule }) => rule);
  const details = printableJson(JSON.stringify(entry.details));
  const derived = [toolOf(entry), entry.details.effect, rules.join(" "), subjectOf(entry), details];
  return [...FIELDS.map((field) => entry[field]), ...derived].map(cell).join(",");
}
