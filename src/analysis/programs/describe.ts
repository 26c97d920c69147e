import type { Field } from "../field.js";
import { type ParsedArguments, parseArguments } from "./arguments.js";
import { git } from "./git.js";
import type { ProgramTable } from "./program-table.js";
import type { Quirk } from "./run.js";
import { shell } from "./shells.js";
import { awk, canonicalMode, cat, chmod, ln, sed, tee } from "./text-tools.js";
import { env, find, login, packageRunner, xargs } from "./wrappers.js";

const BY_NAMES: Record<string, Quirk> = {
  "sh bash dash zsh ksh mksh ash rbash fish csh tcsh": shell,
  "awk gawk mawk nawk": awk,
  "sudo doas su": login,
  "npx pnpx bunx uvx npm pnpm yarn bun uv pipx": packageRunner,
  git,
  sed,
  cat,
  tee,
  ln,
  chmod,
  env,
  find,
  xargs,
};

const QUIRKS = new Map(
  Object.entries(BY_NAMES).flatMap(([names, quirk]) => names.split(" ").map((name) => [name, quirk] as const)),
);

export interface Description {
  parsed: ParsedArguments;
  quirk: Quirk | undefined;
}

/** What a program's arguments mean, in one form however they were spelt. Looks at no file. */
export function describe(program: string, args: readonly Field[], table: ProgramTable): Description {
  const quirk = QUIRKS.get(program);
  const parsed = parseArguments(table.grammarOf(program), quirk?.prepare?.(args) ?? args);
  for (const use of parsed.uses) {
    if (use.role === "mode" && !use.field.unknown) use.field = { ...use.field, text: canonicalMode(use.field.text) };
  }
  quirk?.normalize?.(parsed);
  return { parsed, quirk };
}
