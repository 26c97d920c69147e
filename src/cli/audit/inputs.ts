import { readFileSync } from "node:fs";
import { failure } from "../../audit/errors.js";
import { dataPaths } from "../../config/settings.js";

export function auditFolder(dir: string | undefined): string {
  return dir ?? dataPaths().audit;
}

/** These files travel by mail and clipboard, so a byte order mark, CRLF or a lost last line feed is put right. */
export function readInput<T>(what: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(`${readFileSync(file, "utf8").trim().replaceAll("\r\n", "\n")}\n`);
  } catch (error) {
    throw failure(`read the ${what}`, file, error);
  }
}

export function wholeNumber(name: string, text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}"`);
  return Number(text);
}
