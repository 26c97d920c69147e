/** What a program does with an argument. docs/programs.md describes each. */
export const FILE_ROLES = [
  "read",
  "search",
  "copy",
  "write",
  "touch",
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
  "form",
  "revision",
  "mount",
  "path-list",
  "url-list",
  "config",
  "url",
  "host",
  "port",
  "location",
  "remote",
  "repository",
  "package",
  "image",
  "database",
  "assignment",
  "script",
  "command",
  "module",
  "exec",
  "elsewhere",
] as const;

export const SYNTAXES = [
  "prefixes",
  "exact",
  "negation",
  "single-dash",
  "valued",
  "ordered",
  "options-first",
  "bundle-first",
  "keys",
  "abbreviations",
] as const;

export const REMOTES = ["host", "other"] as const;

export type FileRole = (typeof FILE_ROLES)[number];
export type Role = (typeof ROLES)[number];
export type Syntax = (typeof SYNTAXES)[number];

/** How to read the arguments of a program or of one of its subcommands. */
export interface ProgramEntry {
  /**
   * - `prefixes`: a long option may be shortened, as with `getopt_long`. `exact` turns that off in a subcommand.
   * - `negation`: `--no-name` takes back `--name`.
   * - `single-dash`: `-name` is one option, not four.
   * - `valued`: a long option that is not listed takes the next word, unless that begins with a dash.
   * - `ordered`: options end at the first operand.
   * - `options-first`: these options are not accepted after the subcommand.
   * - `bundle-first`: the first word is a bundle of options even without a dash, as in `tar czf`.
   * - `keys`: `name=value` is an option, as in `dd`.
   * - `abbreviations`: a subcommand may be shortened, and is the first word that names one.
   *
   * Subcommands inherit `prefixes`, `negation`, `single-dash` and `valued`.
   */
  syntax?: readonly Syntax[];
  /**
   * Options without a value: spellings apart by spaces, options apart by commas. The first long spelling names
   * the option in the facts: `"-r -R --recursive, -f --force"`.
   */
  flags?: string;
  /**
   * Options with a value, listed like `flags`, under the value's role: `{ read: "-f --file", text: "-e, -m" }`.
   * `text?` takes a value only when it is attached, and `text read` takes two. The spelling `-NUM` is `-5`.
   */
  options?: Record<string, string>;
  /** Options that stand for others: `{ "-D": "--delete --force" }`. One that is listed stays in the facts too. */
  means?: Record<string, string>;
  /**
   * The operands' roles in order, one of which may repeat: `"text read..."`, `"read... into"`. Operands past the
   * last role, and all of them if this is absent, are guessed. `read...=.` gives the operand that is meant when
   * none fills the last role. A role after ` -- ` is that of every operand after `--`.
   */
  operands?: string;
  /** Other operand roles for when all the named options are given. The first match counts. */
  when?: Record<string, string>;
  /** The port of a `host` that names none. */
  port?: number;
  /** A file operand of the form `name:path` is on the `host` of that name, or in some `other` place. */
  remote?: (typeof REMOTES)[number];
  /** Makes a subcommand another spelling of this one, counted from the program: `image push` is `push`. */
  same?: string;
  /** By name and aliases, apart by spaces. The first is the name in the facts. */
  subcommands?: ProgramEntries;
}

/** By program name, or by several names apart by spaces. */
export type ProgramEntries = Record<string, ProgramEntry>;
