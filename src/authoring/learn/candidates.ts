// The allow patterns that could cover one part of a call, the widest first. Recorded text gets into a pattern only if
// it is plain or has been escaped, so every wildcard in one is this file's own.
import { posix } from "node:path";
import { canonicalHost } from "../../analysis/destinations.js";
import type { CommandFact, FileFact } from "../../analysis/facts.js";
import { isWithin } from "../../analysis/paths.js";
import type { ProgramTable } from "../../analysis/programs/program-table.js";
import type { ConnectionFact, PolicyInput } from "../../policy/input.js";
import { literalGlob } from "../history/draft.js";
import type { ListName } from "../history/trial.js";
import type { Part } from "./stops.js";

const NAME = /^\w[\w.+@-]{0,127}$/;
const WORD = /^[\w.+@%=,:/-]+$/;
/** What single quotes cannot hold, what a glob reads, and what a person cannot see. */
const UNQUOTABLE = /['\\*?[\]{}\p{C}]|^~|^.{121}/su;

export interface Candidate {
  list: ListName;
  patterns: string[];
}

type Roots = PolicyInput["session"];

/** A path as a pattern that means the same in another workspace and for another user. */
export function pathPattern(path: string, { workspace, home }: Roots): string | undefined {
  if (path !== posix.resolve("/", path) || /\p{C}|\[REDACTED:/u.test(path)) return undefined;
  const [anchor, root] = isWithin(path, workspace) ? [".", workspace] : isWithin(path, home) ? ["~", home] : ["", ""];
  return anchor + literalGlob(path.slice(root.length));
}

function forCommand(command: CommandFact, roots: Roots, table: ProgramTable): string[] {
  const { program, path, subcommand, operands, args } = command;
  const name = path === undefined ? program : pathPattern(path, roots);
  if (!name || !NAME.test(program) || !/^[\w.+@~/-]+$/.test(name)) return [];
  const words = subcommand?.split(" ") ?? [];
  const [first = ""] = operands;
  // `git --version` is no reason to allow all of git.
  const isBare = words.length === 0 && (table.grammarOf(program).subcommand || /^--(?:version|help)$/.test(`${args}`));
  const starts = isBare ? [] : [words, [...words, first]].filter((start) => start.every((word) => NAME.test(word)));
  const open = starts.map((start) => `${name}:${[...start, "*"].join(" ")}`);
  if (args.some((word) => UNQUOTABLE.test(word))) return open;
  return [...open, `${name}:${args.map((word) => (WORD.test(word) ? word : `'${word}'`)).join(" ")}`];
}

function forFile({ path, access, recursive }: FileFact, roots: Roots): Candidate[] {
  const pattern = pathPattern(path, roots);
  const list = access === "read" ? "filesystem.readonly" : "filesystem.allow";
  const holdsWorkspace = recursive && path !== roots.workspace && isWithin(roots.workspace, path);
  return pattern && !holdsWorkspace ? [{ list, patterns: [recursive ? `${pattern}/**` : pattern] }] : [];
}

function forHost({ host, port, inside, address, private: isPrivate }: ConnectionFact): string[] {
  if (inside) return ["sandbox:*"];
  const hosts = [...new Set([host, ...(isPrivate && address ? [address] : [])])];
  const isPlain = (each: string): boolean =>
    /^[\w.:-]+$/.test(each) && each !== "sandbox" && canonicalHost(each) === each;
  if (!hosts.every(isPlain) || !Number.isInteger(port) || port < 1) return [];
  return hosts.map((each) => `${each.includes(":") ? `[${each}]` : each}:${port}`);
}

export function candidatesFor({ fact, index = 0 }: Part, input: PolicyInput, table: ProgramTable): Candidate[] {
  const [command, file, to] = [input.commands[index], input.files[index], input.network[index]];
  if (fact === "commands" && command)
    return forCommand(command, input.session, table).map((each) => ({ list: "commands.allow", patterns: [each] }));
  if (fact === "files" && file) return forFile(file, input.session);
  if (fact === "network" && to) return [{ list: "network.allow", patterns: forHost(to) }];
  return NAME.test(input.tool) ? [{ list: "tools.allow", patterns: [input.tool] }] : [];
}
