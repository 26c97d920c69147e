import { scpAuthority } from "../destinations.js";
import { type Field, knownStart } from "../field.js";
import { type ParsedArguments, parseArguments } from "./arguments.js";
import { isFileRole, type ProgramTable, withoutVersion } from "./program-table.js";
import { QUIRKS } from "./quirks/all.js";
import { canonicalMode } from "./quirks/file-tools.js";
import type { Quirk } from "./run.js";

/** `container:path`, `namespace/pod:path` or `s3://bucket/key`. */
const IN_OTHER_PLACE = /^[^./:][^:]*:/;

export interface Description {
  parsed: ParsedArguments;
  quirk: Quirk | undefined;
}

/** What a program's arguments mean, in one form however they were spelt. Looks at no file. */
export function describe(program: string, args: readonly Field[], table: ProgramTable): Description {
  const quirk = QUIRKS.get(program) ?? QUIRKS.get(withoutVersion(program));
  const parsed = parseArguments(table.grammarOf(program), quirk?.prepare?.(args) ?? args);
  const { remote } = parsed.grammar.entry;
  for (const use of parsed.uses) {
    const known = remote && use.option === undefined && isFileRole(use.role) ? knownStart(use.field) : "";
    if (remote === "host" && scpAuthority(known)) use.role = "remote";
    else if (remote === "other" && IN_OTHER_PLACE.test(known)) use.role = "text";
    if (use.role === "mode" && !use.field.unknown) use.field = { ...use.field, text: canonicalMode(use.field.text) };
  }
  quirk?.normalize?.(parsed);
  return { parsed, quirk };
}
