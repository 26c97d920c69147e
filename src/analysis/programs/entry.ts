/** What a program does with an argument. docs/commands.md describes each. */
export const FILE_ROLES = [
  "read",
  "search",
  "copy",
  "write",
  "edit",
  "change",
  "create-folder",
  "into",
  "delete",
  "prune",
  "remove",
  "move",
  "folder",
] as const;

export const ROLES = [
  ...FILE_ROLES,
  "text",
  "guess",
  "exclude",
  "mode",
  "data",
  "url",
  "host",
  "port",
  "repository",
  "assignment",
  "script",
  "command",
  "module",
  "exec",
] as const;

export const SYNTAXES = ["prefixes", "single-dash", "ordered", "options-first", "bundle-first", "keys"] as const;

export type FileRole = (typeof FILE_ROLES)[number];
export type Role = (typeof ROLES)[number];

/** How to read the arguments of a program or of one of its subcommands. */
export interface ProgramEntry {
  /**
   * - `prefixes`: a long option may be shortened, as with `getopt_long`.
   * - `single-dash`: `-name` is one option, not four.
   * - `ordered`: options end at the first operand.
   * - `options-first`: these options are not accepted after the subcommand.
   * - `bundle-first`: the first word is a bundle of options even without a dash, as in `tar czf`.
   * - `keys`: `name=value` is an option, as in `dd`.
   *
   * Subcommands inherit `prefixes` and `single-dash`.
   */
  syntax?: readonly (typeof SYNTAXES)[number][];
  /**
   * Options without a value: spellings apart by spaces, options apart by commas. The first long spelling names
   * the option in the facts: `"-r -R --recursive, -f --force"`.
   */
  flags?: string;
  /**
   * Options with a value, listed like `flags`, under the value's role: `{ read: "-f --file", text: "-e, -m" }`.
   * `text?` takes a value only when it is attached, and `text read` takes two.
   */
  options?: Record<string, string>;
  /** Options that stand for others: `{ "-D": "--delete --force" }`. */
  means?: Record<string, string>;
  /**
   * The operands' roles in order, one of which may repeat: `"text read..."`, `"read... into"`. Operands past the
   * last role, and all of them if this is absent, are guessed.
   */
  operands?: string;
  /** Other operand roles for when all the named options are given. The first match counts. */
  when?: Record<string, string>;
  /** The operand that is meant when none fills the last role, such as `.` for `ls`. */
  implied?: string;
  /** The port of a `host` that names none. */
  port?: number;
  /** A file operand of the form `host:path` is on that host. */
  remote?: boolean;
  /** By name and aliases, apart by spaces. The first is the name in the facts. */
  subcommands?: ProgramEntries;
}

/** By program name, or by several names apart by spaces. */
export type ProgramEntries = Record<string, ProgramEntry>;
