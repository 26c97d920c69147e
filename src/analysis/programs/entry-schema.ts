import * as z from "zod";
import { type ProgramEntries, type ProgramEntry, REMOTES, SYNTAXES } from "./entry.js";
import { operandRoles, optionList, valueRoles, wordsOf } from "./notation.js";

const names = z.string().regex(/\S/, "a name is missing");

/** Faults in the notation would otherwise surface only when the entry is first used, in the middle of a decision. */
function checkNotation(entry: ProgramEntry, context: z.RefinementCtx): void {
  function check(path: string[], read: () => unknown): void {
    try {
      read();
    } catch (error) {
      context.addIssue({ code: "custom", path, message: (error as Error).message });
    }
  }
  function checkSpellings(spellings: string[]): void {
    const bare = entry.syntax?.includes("keys") ? undefined : spellings.find((each) => !/^-./.test(each));
    if (bare !== undefined) throw new Error(`"${bare}" is not an option: it needs a dash and a name`);
  }
  const checkList = (list = ""): void => checkSpellings(optionList(list).flatMap((each) => each.spellings));

  check(["flags"], () => checkList(entry.flags));
  check(["operands"], () => operandRoles(entry.operands));
  for (const [role, list] of Object.entries(entry.options ?? {}))
    check(["options", role], () => [valueRoles(role), checkList(list)]);
  for (const [spelling, list] of Object.entries(entry.means ?? {}))
    check(["means", spelling], () => checkSpellings([spelling, ...wordsOf(list)]));
  for (const [options, roles] of Object.entries(entry.when ?? {})) {
    check(["when", options], () => {
      if (/(?:^|\s)-/.test(options)) throw new Error("name an option as the facts do, without dashes");
      operandRoles(roles);
    });
  }
}

const entrySchema: z.ZodType<ProgramEntry> = z
  .strictObject({
    syntax: z.array(z.enum(SYNTAXES)),
    flags: z.string(),
    options: z.record(names, z.string()),
    means: z.record(names, z.string()),
    operands: z.string(),
    when: z.record(names, z.string()),
    port: z.int().min(0).max(65535),
    remote: z.enum(REMOTES),
    same: z.string(),
    subcommands: z.lazy(() => programEntriesSchema),
  })
  .partial()
  .superRefine(checkNotation);

/** The value of `programs:` in a policy folder's `programs.yaml`. Whatever passes it compiles. */
export const programEntriesSchema: z.ZodType<ProgramEntries> = z.record(names, entrySchema);
