import { FILE_ROLES, type FileRole, type ProgramEntries, type ProgramEntry, type Role, type Syntax } from "./entry.js";
import { type OperandRoles, operandRoles, optionList, valueRoles, wordsOf } from "./notation.js";
import { BUILT_IN_PROGRAMS } from "./table/all.js";

const INHERITED: readonly Syntax[] = ["prefixes", "negation", "single-dash", "valued"];

export interface OptionSpec {
  /** Absent when the option only stands for others. */
  name?: string;
  roles: Role[];
  attachedOnly: boolean;
  means?: string[];
}

export interface Subcommand {
  name: string;
  grammar: Grammar;
}

/** An entry in the form that the parser reads. */
export interface Grammar {
  entry: ProgramEntry;
  syntax: ReadonlySet<Syntax>;
  options: ReadonlyMap<string, OptionSpec>;
  operands: OperandRoles;
  when: { options: string[]; operands: OperandRoles }[];
  /** Set when the entry has subcommands. */
  subcommand?: (word: string) => Subcommand | undefined;
  /** The grammar of a subcommand that the entry does not list. */
  unlisted(): Grammar;
}

export interface ProgramTable {
  grammarOf(program: string): Grammar;
}

export function isFileRole(role: Role): role is FileRole {
  return (FILE_ROLES as readonly Role[]).includes(role);
}

/** Looks entries up by any of their names. Nothing is indexed or compiled until it is asked for. */
function index(entries: ProgramEntries, parent?: Grammar): (word: string) => Subcommand | undefined {
  let keys: Map<string, string> | undefined;
  const compiled = new Map<string, Subcommand>();
  return (word) => {
    keys ??= new Map(Object.keys(entries).flatMap((key) => wordsOf(key).map((name) => [name, key] as const)));
    const key = keys.get(word) ?? (parent?.syntax.has("abbreviations") ? onlyMatch(keys, word) : undefined);
    if (key === undefined) return undefined;
    const found = compiled.get(key) ?? {
      name: wordsOf(key)[0] ?? key,
      grammar: compileEntry(entries[key] ?? {}, parent),
    };
    compiled.set(key, found);
    return found;
  };
}

/** The one value whose keys begin with `start`. */
export function onlyMatch<T>(map: ReadonlyMap<string, T>, start: string): T | undefined {
  const candidates = new Set<T>();
  for (const [key, value] of map) if (key.startsWith(start)) candidates.add(value);
  return candidates.size === 1 ? [...candidates][0] : undefined;
}

function compileOptions(entry: ProgramEntry, inherited: Grammar["options"] | undefined): Grammar["options"] {
  if (inherited && !entry.flags && !entry.options && !entry.means) return inherited;
  const options = new Map(inherited);
  const means = new Map(Object.entries(entry.means ?? {}).map(([spelling, list]) => [spelling, wordsOf(list)]));
  for (const [spelling, list] of means) options.set(spelling, { roles: [], attachedOnly: false, means: list });
  for (const [role, list] of [["", entry.flags ?? ""] as const, ...Object.entries(entry.options ?? {})]) {
    const value = valueRoles(role);
    for (const { name, spellings } of optionList(list)) {
      const spec = { name, ...value, means: means.get(spellings.find((each) => means.has(each)) ?? "") };
      for (const spelling of spellings) options.set(spelling, spec);
    }
  }
  return options;
}

export function compileEntry(entry: ProgramEntry, parent?: Grammar): Grammar {
  const syntax = new Set([...INHERITED.filter((each) => parent?.syntax.has(each)), ...(entry.syntax ?? [])]);
  if (syntax.has("exact")) syntax.delete("prefixes");
  let unlisted: Grammar | undefined;
  const grammar: Grammar = {
    entry: parent?.entry.port === undefined ? entry : { port: parent.entry.port, ...entry },
    syntax,
    options: compileOptions(entry, parent?.syntax.has("options-first") ? undefined : parent?.options),
    operands: entry.operands === undefined && parent ? parent.operands : operandRoles(entry.operands),
    when: Object.entries(entry.when ?? {}).map(([names, roles]) => ({
      options: wordsOf(names),
      operands: operandRoles(roles),
    })),
    unlisted: () => {
      unlisted ??= compileEntry({ when: entry.when }, grammar);
      return unlisted;
    },
  };
  if (entry.subcommands) grammar.subcommand = index(entry.subcommands, grammar);
  return grammar;
}

/** `python3.12` is `python`, and `gcc-13` is `gcc`. */
export function withoutVersion(program: string): string {
  return program.replace(/-?[\d.]{1,16}$/, "");
}

/** The built-in table, with a policy's own entries in front of it. */
export function createProgramTable(extra: ProgramEntries = {}): ProgramTable {
  const own = index(extra);
  let indexed: typeof own | undefined;
  const builtIn: typeof own = (name) => {
    indexed ??= index(BUILT_IN_PROGRAMS);
    return indexed(name);
  };
  const unknown = compileEntry({});
  const find = (name: string): Grammar | undefined => (own(name) ?? builtIn(name))?.grammar;
  return { grammarOf: (program) => find(program) ?? find(withoutVersion(program)) ?? unknown };
}
