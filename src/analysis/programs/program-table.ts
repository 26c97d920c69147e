import { FILE_ROLES, type FileRole, type ProgramEntries, type ProgramEntry, ROLES, type Role } from "./entry.js";
import { BUILT_IN_PROGRAMS } from "./table/all.js";

export interface OptionSpec {
  name: string;
  roles: Role[];
  attachedOnly: boolean;
}

export interface OperandRoles {
  roles: Role[];
  /** Index of the role that repeats, or -1. */
  repeats: number;
}

/** An entry in the form that the parser reads. */
export interface Grammar {
  entry: ProgramEntry;
  syntax: ReadonlySet<NonNullable<ProgramEntry["syntax"]>[number]>;
  options: ReadonlyMap<string, OptionSpec>;
  operands: OperandRoles;
  when: { options: string[]; operands: OperandRoles }[];
  /** Set when the entry has subcommands. */
  subcommand?: (word: string) => { name: string; grammar: Grammar } | undefined;
  /** The grammar of a subcommand that the entry does not list. */
  unlisted(): Grammar;
}

export interface ProgramTable {
  grammarOf(program: string): Grammar;
}

export function isFileRole(role: Role): role is FileRole {
  return (FILE_ROLES as readonly Role[]).includes(role);
}

function toRole(word: string): Role {
  const role = ROLES.find((each) => each === word);
  if (!role) throw new Error(`"${word}" is not a role; the roles are ${ROLES.join(", ")}`);
  return role;
}

function operandRoles(text = ""): OperandRoles {
  const words = text.split(" ").filter(Boolean);
  return {
    roles: words.map((word) => toRole(word.replace("...", ""))),
    repeats: words.findIndex((word) => word.endsWith("...")),
  };
}

function addOptions(options: Map<string, OptionSpec>, list: string, role: string): void {
  const roles = role.replace("?", "").split(" ").filter(Boolean).map(toRole);
  for (const group of list.split(",")) {
    const spellings = group.trim().split(/\s+/).filter(Boolean);
    const name = (spellings.find((spelling) => spelling.length > 2) ?? spellings[0] ?? "").replace(/^-+/, "");
    const spec = { name, roles, attachedOnly: role.endsWith("?") };
    for (const spelling of spellings) options.set(spelling, spec);
  }
}

/** Looks entries up by any of their names, and compiles each when it is first used. */
function index(entries: ProgramEntries, parent?: Grammar): NonNullable<Grammar["subcommand"]> {
  const found = new Map<string, { name: string; entry: ProgramEntry; grammar?: Grammar }>();
  for (const [key, entry] of Object.entries(entries)) {
    const names = key.split(" ");
    const slot = { name: names[0] ?? key, entry };
    for (const name of names) found.set(name, slot);
  }
  return (word) => {
    const slot = found.get(word);
    if (!slot) return undefined;
    slot.grammar ??= compileEntry(slot.entry, parent);
    return { name: slot.name, grammar: slot.grammar };
  };
}

export function compileEntry(entry: ProgramEntry, parent?: Grammar): Grammar {
  const options = new Map(parent?.syntax.has("options-first") ? [] : parent?.options);
  addOptions(options, entry.flags ?? "", "");
  for (const [role, list] of Object.entries(entry.options ?? {})) addOptions(options, list, role);
  const inherited = [...(parent?.syntax ?? [])].filter((each) => each === "prefixes" || each === "single-dash");
  let unlisted: Grammar | undefined;
  const grammar: Grammar = {
    entry: { port: parent?.entry.port, ...entry },
    syntax: new Set([...inherited, ...(entry.syntax ?? [])]),
    options,
    operands: operandRoles(entry.operands),
    when: Object.entries(entry.when ?? {}).map(([names, roles]) => ({
      options: names.split(" "),
      operands: operandRoles(roles),
    })),
    unlisted: () => {
      unlisted ??= compileEntry({ operands: entry.operands, when: entry.when }, grammar);
      return unlisted;
    },
  };
  if (entry.subcommands) grammar.subcommand = index(entry.subcommands, grammar);
  return grammar;
}

/** The built-in table, with a policy's own entries in front of it. */
export function createProgramTable(extra: ProgramEntries = {}): ProgramTable {
  const [own, builtIn] = [index(extra), index(BUILT_IN_PROGRAMS)];
  const unknown = compileEntry({});
  const find = (name: string): Grammar | undefined => (own(name) ?? builtIn(name))?.grammar;
  return { grammarOf: (program) => find(program) ?? find(program.replace(/-?[\d.]{1,16}$/, "")) ?? unknown };
}
