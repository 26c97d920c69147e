import { readFileSync } from "node:fs";
import { failure } from "../../audit/errors.js";
import { dataPaths } from "../../config/settings.js";

export function auditFolder(dir: string | undefined): string {
  return dir ?? dataPaths().audit;
}

export function readInput<T>(what: string, file: string, parse: (text: string) => T): T {
  try {
    return parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw failure(`read the ${what}`, file, error);
  }
}
