import type { ArgumentKind, OpenArguments } from "../facts.js";
import { dropStart, type Field, knownStart } from "../field.js";
import type { Role } from "./entry.js";
import { type Grammar, isFileRole, type OperandRoles, type OptionSpec } from "./program-table.js";

export interface Use {
  role: Role;
  field: Field;
  /** The option that it is a value of. Operands have none. */
  option?: string;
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
  open?: OpenArguments;
}

function findOption(grammar: Grammar, spelling: string): OptionSpec | undefined {
  const exact = grammar.options.get(spelling);
  if (grammar.syntax.has("single-dash"))
    return exact ?? grammar.options.get(spelling.replace(/^--?/, (dash) => (dash === "-" ? "--" : "-")));
  if (exact || !grammar.syntax.has("prefixes") || !spelling.startsWith("--")) return exact;
  const candidates = new Set<OptionSpec>();
  for (const [each, spec] of grammar.options) if (each.startsWith(spelling)) candidates.add(spec);
  return candidates.size === 1 ? [...candidates][0] : undefined;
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
  const operands: Field[] = [];
  let at = 0;
  let optionsEnded = false;
  let afterUnlistedOption = false;
  const opened = new Set<Field>();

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

  function takeExec(): void {
    const start = at;
    while (at < args.length && args[at]?.text !== ";" && !(args[at]?.text === "+" && args[at - 1]?.text === "{}")) at++;
    parsed.wrapped.push({ role: "exec", argv: args.slice(start, at++) });
  }

  function takeOption(spelling: string, spec: OptionSpec | undefined, attached: Field | undefined): void {
    const meaning =
      parsed.grammar.entry.means?.[spec ? (spec.name.length > 1 ? `--${spec.name}` : spelling) : spelling];
    for (const each of meaning?.split(" ") ?? []) takeOption(each, findOption(parsed.grammar, each), undefined);
    if (meaning && !spec) return;
    const name = spec?.name ?? spelling.replace(/^-+/, "");
    const values = parsed.options.get(name) ?? [];
    parsed.options.set(name, values);
    afterUnlistedOption = !spec && !attached;
    const roles = spec?.roles.length ? spec.roles : attached ? (["guess"] as const) : [];
    for (const [i, role] of roles.entries()) {
      if (role === "exec") {
        takeExec();
        return;
      }
      const field = i === 0 && attached ? attached : spec?.attachedOnly ? undefined : args[at++];
      if (!field) return;
      values.push(field);
      if (field.unknown?.many) open(field, "option", "word", "path");
      if (role !== "module" && role !== "command") parsed.uses.push({ role, field, option: name });
      else parsed.wrapped.push({ role, argv: [field, ...args.slice(at)] });
      if (role === "module" || role === "command") at = args.length;
    }
  }

  function takeBundle(field: Field, start: number, attaches: boolean): void {
    const known = knownStart(field);
    for (let i = start; i < known.length; i++) {
      const spelling = `-${known[i]}`;
      const spec = parsed.grammar.options.get(spelling);
      const rest = attaches && (spec?.roles.length || known[i + 1] === "=") && i + 1 < field.text.length;
      takeOption(spelling, spec, rest ? dropStart(field, known[i + 1] === "=" ? i + 2 : i + 1) : undefined);
      if (rest) return;
    }
    if (field.unknown) open(field, "option");
  }

  /** Returns false if the word is not an option. */
  function takeWord(field: Field): boolean {
    const { syntax, options } = parsed.grammar;
    const known = knownStart(field);
    const equals = known.indexOf("=");
    const spelling = equals < 0 ? known : known.slice(0, equals);
    const long =
      known.startsWith("--") || (known.startsWith("-") && (syntax.has("single-dash") || options.has(spelling)));
    if (field.text === "--") optionsEnded = true;
    else if (field.text === "-" || (!known.startsWith("-") && !(syntax.has("keys") && equals > 0))) {
      if (at > 1 || !syntax.has("bundle-first") || field.unknown) return false;
      takeBundle(field, 0, false);
    } else if (/^-\d+$/.test(field.text) && !options.has(field.text.slice(0, 2)))
      takeOption(field.text, undefined, undefined);
    else if ((!long || (field.unknown && equals < 0 && !known.startsWith("--"))) && known.startsWith("-"))
      takeBundle(field, 1, true);
    else if (field.unknown && equals < 0) open(field, "option");
    else
      takeOption(spelling, findOption(parsed.grammar, spelling), equals < 0 ? undefined : dropStart(field, equals + 1));
    return true;
  }

  /** Returns false if the word is an operand instead. */
  function takeSubcommand(field: Field): boolean {
    const { subcommand, unlisted } = parsed.grammar;
    if (!subcommand || operands.length > 0) return false;
    const found = field.unknown ? undefined : subcommand(field.text);
    if (field.unknown) open({ ...field, unknown: { prefix: "", many: true } }, "subcommand", "option", "word", "path");
    // The word after an option that the table lacks may be that option's value.
    else if (!found && afterUnlistedOption && args.slice(at, at + 16).some((each) => subcommand(each.text)))
      return true;
    else if (!found && (parsed.subcommand.length > 0 || !/^[\w:-]+$/.test(field.text))) return false;
    else parsed.subcommand.push(found?.name ?? field.text);
    parsed.grammar = found?.grammar ?? unlisted();
    return true;
  }

  for (let field = args[at++]; field; field = args[at++]) {
    if (!optionsEnded && takeWord(field)) continue;
    const consumed = takeSubcommand(field);
    afterUnlistedOption = false;
    if (consumed) continue;
    if (field.unknown && !optionsEnded && (field.unknown.prefix === "" || field.unknown.many)) {
      // Only the first of many words has the known start, unless they come from a pattern or from `find`.
      if (field.unknown.prefix === "" || !field.paths) open(field, "option");
    }
    const { roles } = currentRoles();
    if (roles[0] === "assignment" && /^[^=]+=/.test(knownStart(field))) {
      parsed.uses.push({ role: "assignment", field });
    } else if (
      roles.at(-1) === "command" &&
      operands.length >= roles.filter((role) => role !== "assignment").length - 1
    ) {
      parsed.wrapped.push({ role: "command", argv: args.slice(at - 1) });
      break;
    } else {
      operands.push(field);
      optionsEnded ||= parsed.grammar.syntax.has("ordered");
    }
  }

  const roles = currentRoles();
  const { implied } = parsed.grammar.entry;
  const span = args.at(-1)?.span ?? [0, 0];
  if (implied && operands.length === roles.roles.length - 1) operands.push({ text: implied, span, implied: true });
  operands.forEach((field, position) => {
    const role = roleAt(roles, position, operands.length);
    parsed.uses.push({ role, field });
    if (!field.unknown) return;
    if (isFileRole(role)) open(field, "path");
    else open(field, ...(field.unknown.many || role === "guess" ? (["word", "path"] as const) : (["word"] as const)));
  });
  return parsed;
}

export function operandsOf(parsed: ParsedArguments): Use[] {
  return parsed.uses.filter((use) => use.option === undefined && use.role !== "assignment");
}
