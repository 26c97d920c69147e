import type { ArgumentKind, OpenArguments } from "../facts.js";
import { type Field, knownStart, spanOf } from "../field.js";
import type { Role } from "./entry.js";
import { type OperandRoles, wordsOf } from "./notation.js";
import { bareBundle, findOption, type GivenOption, optionWord } from "./options.js";
import { type Grammar, isFileRole, type Subcommand } from "./program-table.js";

const LOOK_AHEAD = 16;

export interface Use {
  role: Role;
  field: Field;
  /** The option that it is a value of. Operands have none. */
  option?: string;
  /** Its place among the arguments. */
  at: number;
}

/** A program's arguments, sorted by meaning. */
export interface ParsedArguments {
  /** Of the innermost subcommand. */
  grammar: Grammar;
  subcommand: string[];
  options: Map<string, Field[]>;
  /** Option values first, then operands, each in the order given. */
  uses: Use[];
  /** The commands that the program starts. */
  wrapped: { role: "command" | "module" | "exec"; argv: Field[] }[];
  /** How many operands stand before `--`, if it is given. */
  dashes?: number;
  open?: OpenArguments;
}

function roleAt({ roles, repeats }: OperandRoles, position: number, count: number): Role {
  if (repeats < 0 || position < repeats) return roles[position] ?? "guess";
  // With too few operands, the repeating role is served before those after it.
  const repeated = Math.max(1, count - roles.length + 1);
  return roles[position < repeats + repeated ? repeats : position - repeated + 1] ?? "guess";
}

/** The one option parser: every program in the table, and every pattern in a policy, is read by it. */
export function parseArguments(root: Grammar, args: readonly Field[]): ParsedArguments {
  const parsed: ParsedArguments = { grammar: root, subcommand: [], options: new Map(), uses: [], wrapped: [] };
  const operands: { field: Field; at: number }[] = [];
  const opened = new Set<Field>();
  /** `--no-force` does not take back the force of `-D`. */
  const meantOptions = new Set<string>();
  let at = 0;
  let optionsEnded = false;
  /** The last word, if it is an option that the table lacks. The next word may be its value. */
  let unlistedOption: string | undefined;

  function open(field: Field, ...kinds: ArgumentKind[]): void {
    parsed.open ??= { kinds: [], count: 0, many: false };
    parsed.open.kinds = [...new Set([...parsed.open.kinds, ...kinds])];
    parsed.open.count = opened.add(field).size;
    parsed.open.many ||= Boolean(field.unknown?.many);
  }

  function currentRoles(): OperandRoles {
    const { when, operands: plain } = parsed.grammar;
    return when.find((each) => each.options.every((name) => parsed.options.has(name)))?.operands ?? plain;
  }

  function takeExec(first: Field): void {
    const start = at;
    while (at < args.length && args[at]?.text !== ";" && !(args[at]?.text === "+" && args[at - 1]?.text === "{}")) at++;
    parsed.wrapped.push({ role: "exec", argv: [first, ...args.slice(start, at++)] });
  }

  function takeValue(option: string, role: Role, field: Field): void {
    if (role === "exec") {
      takeExec(field);
      return;
    }
    parsed.options.get(option)?.push(field);
    if (field.unknown?.many) open(field, "option", "word", "path");
    if (role === "module" || role === "command") {
      parsed.wrapped.push({ role, argv: [field, ...args.slice(at)] });
      at = args.length;
    } else parsed.uses.push({ role, field, option, at });
  }

  function note(name: string): void {
    if (!parsed.options.has(name)) parsed.options.set(name, []);
  }

  function takeUnlisted({ spelling, attached }: GivenOption): void {
    const { grammar } = parsed;
    const negates = spelling.startsWith("--no-");
    const undone = negates && grammar.syntax.has("negation") && findOption(grammar, `--${spelling.slice(5)}`)?.name;
    if (undone && !meantOptions.has(undone)) parsed.options.delete(undone);
    const name = undone ? `no-${undone}` : spelling.replace(/^-+/, "");
    note(name);
    const valued = grammar.syntax.has("valued");
    const takesNext = valued && !negates && !attached && spelling.startsWith("--") && !args[at]?.text.startsWith("-");
    const value = takesNext ? args[at++] : attached;
    if (!value) unlistedOption = name;
    else if (valued || value.text !== "true") takeValue(name, valued ? "text" : "guess", value);
  }

  function takeOption(given: GivenOption, word: Field): void {
    const { spec, attached } = given;
    if (!spec) {
      takeUnlisted(given);
      return;
    }
    for (const each of spec.means ?? []) {
      const [spelling = "", text] = each.split("=");
      const meant = findOption(parsed.grammar, spelling);
      const name = meant?.name ?? spelling.replace(/^-+/, "");
      note(name);
      meantOptions.add(name);
      if (text !== undefined) takeValue(name, meant?.roles[0] ?? "text", { text, span: word.span });
    }
    if (spec.name === undefined) return;
    note(spec.name);
    // To Go's parsers and npm's, `--force=true` is `--force`.
    if (spec.roles.length === 0 && attached && attached.text !== "true") takeValue(spec.name, "text", attached);
    for (const [i, role] of spec.roles.entries()) {
      const field = i === 0 && attached ? attached : spec.attachedOnly ? undefined : args[at++];
      if (field) takeValue(spec.name, role, field);
    }
  }

  /** Returns false if the word is not an option. */
  function takeWord(field: Field): boolean {
    const { grammar } = parsed;
    if (field.text === "--") {
      parsed.dashes = operands.length;
      optionsEnded = true;
      return true;
    }
    const bare = at === 1 && grammar.syntax.has("bundle-first") && !field.unknown;
    const word = optionWord(grammar, field) ?? (bare ? bareBundle(grammar, field) : undefined);
    if (!word) return false;
    unlistedOption = undefined;
    for (const option of word.options) takeOption(option, field);
    if (word.open) open(field, "option");
    return true;
  }

  function enter({ name, grammar }: Subcommand): void {
    parsed.subcommand.push(name);
    parsed.grammar = grammar;
    if (grammar.entry.same === undefined) return;
    parsed.subcommand = wordsOf(grammar.entry.same);
    parsed.grammar = parsed.subcommand.reduce(
      (each, word) => each.subcommand?.(word)?.grammar ?? each.unlisted(),
      root,
    );
  }

  /** Returns false if the word is an operand instead. */
  function takeSubcommand(field: Field): boolean {
    const { subcommand, unlisted, syntax } = parsed.grammar;
    if (!subcommand || operands.length > 0) return false;
    const found = field.unknown ? undefined : subcommand(field.text);
    // A word can be the value of an option that the table lacks, or npm's `false` in `--dry-run false`.
    const loose = syntax.has("abbreviations") || /^(?:true|false|null)$/.test(field.text);
    const stray = unlistedOption !== undefined || (loose && parsed.options.size > 0);
    if (found) enter(found);
    else if (stray && !field.unknown && args.slice(at, at + LOOK_AHEAD).some((each) => subcommand(each.text))) {
      if (unlistedOption !== undefined) takeValue(unlistedOption, "guess", field);
    } else if (field.unknown || (parsed.subcommand.length === 0 && /^[\w:-]+$/.test(field.text))) {
      const rest = { ...field, unknown: { prefix: "", many: true } };
      if (field.unknown) open(rest, "subcommand", "option", "word", "path");
      else parsed.subcommand.push(field.text);
      parsed.grammar = unlisted();
    } else return false;
    return true;
  }

  for (let field = args[at++]; field; field = args[at++]) {
    if (!optionsEnded && takeWord(field)) continue;
    const consumed = takeSubcommand(field);
    unlistedOption = undefined;
    if (consumed) continue;
    // Only the first of many words has the known start, unless they come from a pattern or from `find`.
    if (field.unknown && !optionsEnded && (field.unknown.prefix === "" || (field.unknown.many && !field.paths)))
      open(field, "option");
    const { roles } = currentRoles();
    const assigns = roles[0] === "assignment";
    const next = roles[operands.length + (assigns ? 1 : 0)];
    if (assigns && /^[^=]+=/.test(knownStart(field))) {
      parsed.uses.push({ role: "assignment", field, at });
    } else if (next === "command" || next === "module") {
      parsed.wrapped.push({ role: next, argv: args.slice(at - 1) });
      break;
    } else {
      operands.push({ field, at });
      optionsEnded ||= next === "elsewhere" || parsed.grammar.syntax.has("ordered");
    }
  }

  const roles = currentRoles();
  if (roles.implied && operands.length === roles.roles.length - 1)
    operands.push({ field: { text: roles.implied, span: spanOf(args), implied: true }, at });
  operands.forEach(({ field, at }, position) => {
    const late = position >= (parsed.dashes ?? operands.length) && !field.implied;
    const role = (late && roles.afterDashes) || roleAt(roles, position, operands.length);
    parsed.uses.push({ role, field, at });
    if (!field.unknown) return;
    if (isFileRole(role)) open(field, "path");
    else open(field, ...(field.unknown.many || role === "guess" ? (["word", "path"] as const) : (["word"] as const)));
  });
  return parsed;
}

/** Adds something that the program does unasked, such as writing the file that it downloads. */
export function addUse(parsed: ParsedArguments, role: Role, field: Field): void {
  parsed.uses.push({ role, field, option: "", at: 0 });
}

export function operandsOf(parsed: ParsedArguments): Use[] {
  return parsed.uses.filter((use) => use.option === undefined && use.role !== "assignment");
}
