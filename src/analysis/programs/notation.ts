import { ROLES, type Role } from "./entry.js";

export interface OperandRoles {
  roles: Role[];
  /** Index of the role that repeats, or -1. */
  repeats: number;
  /** The operand that is meant when none fills the last role. */
  implied?: string;
  /** The role of every operand after `--`. */
  afterDashes?: Role;
}

export function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

function toRole(word: string): Role {
  const role = ROLES.find((each) => each === word);
  if (!role) throw new Error(`"${word}" is not a role; the roles are ${ROLES.join(", ")}`);
  return role;
}

/** Reads a key of `options`, such as `text?` or `text read`. */
export function valueRoles(text: string): { roles: Role[]; attachedOnly: boolean } {
  return { roles: wordsOf(text.replace(/\?$/, "")).map(toRole), attachedOnly: text.endsWith("?") };
}

/** Reads `operands`, such as `text search...=.` or `revision... -- read...`. */
export function operandRoles(text = ""): OperandRoles {
  const [before = "", after] = text.split(/(?:^|\s)--\s/);
  const [list = "", implied] = before.trim().split("=");
  const words = wordsOf(list);
  const bare = (word: string): Role => toRole(word.replace(/\.\.\.$/, ""));
  const repeats = words.findIndex((word) => word.endsWith("..."));
  if (repeats !== words.findLastIndex((word) => word.endsWith("...")))
    throw new Error(`only one role may repeat in "${text}"`);
  return { roles: words.map(bare), repeats, implied, afterDashes: after === undefined ? after : bare(after.trim()) };
}

/** Reads `flags` or a value of `options`: the spellings of each option, and its name in the facts. */
export function optionList(text: string): { name: string; spellings: string[] }[] {
  return text
    .split(",")
    .map(wordsOf)
    .filter((spellings) => spellings.length > 0)
    .map((spellings) => {
      const long = spellings.filter((each) => each.length > 2 && each !== "-NUM");
      const named = long.find((each) => each.startsWith("--")) ?? long[0] ?? spellings[0] ?? "";
      return { name: named.replace(/^-+/, ""), spellings };
    });
}
