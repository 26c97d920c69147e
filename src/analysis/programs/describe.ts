import type { Field } from "../field.js";
import { type ParsedArguments, parseArguments } from "./arguments.js";
import { type ProgramTable, withoutVersion } from "./program-table.js";
import { QUIRKS } from "./quirks/all.js";
import { canonicalMode } from "./quirks/file-tools.js";
import type { Quirk } from "./run.js";

export interface Description {
  parsed: ParsedArguments;
  quirk: Quirk | undefined;
}

/** What a program's arguments mean, in one form however they were spelt. Looks at no file. */
export function describe(program: string, args: readonly Field[], table: ProgramTable): Description {
  const quirk = QUIRKS.get(program) ?? QUIRKS.get(withoutVersion(program));
  const parsed = parseArguments(table.grammarOf(program), quirk?.prepare?.(args) ?? args);
  for (const use of parsed.uses) {
    if (use.role === "mode" && !use.field.unknown) use.field = { ...use.field, text: canonicalMode(use.field.text) };
  }
  quirk?.normalize?.(parsed);
  return { parsed, quirk };
}
