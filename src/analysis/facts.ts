/** Start and end in the command's text, in UTF-16 code units. */
export type Span = readonly [number, number];

export type Access = "read" | "write" | "delete";

export type ArgumentKind = "option" | "subcommand" | "word" | "path";

/** What a command's unknown arguments could turn out to be. `many` means any number of words. */
export interface OpenArguments {
  kinds: ArgumentKind[];
  count: number;
  many: boolean;
}

export interface CommandFact {
  /** The base name. */
  program: string;
  /** As the program will get them. An unknown part keeps its source text. */
  args: string[];
  /** Canonical words joined by spaces, such as `stash push`. */
  subcommand?: string;
  /** By canonical name. A flag has no values, and an unknown value is null. */
  options: Record<string, (string | null)[]>;
  /** The known operands after the subcommand, with paths in canonical form. */
  operands: string[];
  open?: OpenArguments;
  /** Set when the program is named by a path outside the system's folders. */
  path?: string;
  /** A built-in or a function of the same script that needs no allow rule. */
  harmless?: true;
  /** Runs shell code that it is given. */
  shell?: true;
  /** Variables that the command line itself puts in the program's environment. */
  env?: Record<string, string | null>;
  /** Index of the command that starts this one. */
  parent?: number;
  /** Indexes of the commands that get this one's output. */
  feeds?: number[];
  span: Span;
}

export interface FileFact {
  path: string;
  access: Access;
  /** The absolute path before symbolic links were followed, if that differs. */
  written?: string;
  recursive?: true;
  /** The folder whose copy, move or removal reaches this path. */
  within?: string;
  /** Belongs to gvagent itself: its policy or its data folder. */
  reserved?: true;
  command?: number;
  span?: Span;
}

export interface NetworkFact {
  host: string;
  /** 0 when the port is not known. */
  port: number;
  ip?: true;
  /** The sandbox's own loopback, not the host's. */
  inside?: true;
  command?: number;
  span?: Span;
}

export type UnknownKind = "program" | "code" | "script" | "argument" | "path" | "host" | "syntax" | "limit";

export interface UnknownFact {
  kind: UnknownKind;
  text: string;
  reason: string;
  /** The sandbox applies the rules to this path or host when it becomes known. */
  enforced?: true;
  command?: number;
  span?: Span;
}

export interface Facts {
  commands: CommandFact[];
  files: FileFact[];
  network: NetworkFact[];
  unknown: UnknownFact[];
}

export function noFacts(): Facts {
  return { commands: [], files: [], network: [], unknown: [] };
}
