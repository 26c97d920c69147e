import { parse } from "shell-quote";
import { operandsOf, type Use } from "../../analysis/programs/arguments.js";
import { describe } from "../../analysis/programs/describe.js";
import { isFileRole, type ProgramTable } from "../../analysis/programs/program-table.js";
import { isSpeltAsPath } from "../../analysis/programs/roles.js";
import { type TextMatcher, textMatcher, tokensOf } from "./glob.js";
import { type PathRule, pathRule, pathTokens } from "./path.js";

type Operand = TextMatcher | { path: PathRule };

export interface CommandRule {
  /** Either a name or a path says which program. */
  program?: TextMatcher;
  path?: PathRule;
  /** Any shell will do. */
  shell?: true;
  subcommand: string[];
  options: Record<string, TextMatcher[]>;
  operands: Operand[];
  /** A lone `*`, and how many operands come before it. */
  rest?: { at: number };
  repeats?: true;
  /** The tokens that the words and options of every match hold. */
  tokens: string[];
  wraps?: CommandRule;
  into?: CommandRule;
}

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?)?\/s?bin\/(?=[^/]+$)/;

/** The words of each side of a pipe. */
function splitWords(text: string): string[][] {
  const sides: string[][] = [[]];
  for (const token of parse(text, (name) => `$${name}`)) {
    if (typeof token === "string") sides.at(-1)?.push(token);
    else if ("pattern" in token) sides.at(-1)?.push(token.pattern);
    else if ("op" in token && token.op === "|") sides.push([]);
    else throw new Error(`${"op" in token ? token.op : "#"} has no meaning in a pattern; quote it, or write two rules`);
  }
  return sides;
}

function operandOf({ role, field: { text } }: Use): Operand {
  const isPath = isFileRole(role) || (role === "guess" && (isSpeltAsPath(text) || /^~(?:\/|$)/.test(text)));
  if (!isPath || text === "-") return textMatcher(text);
  if (/\{.*,.*\}/.test(text)) throw new Error("braces are not understood in a path operand; write a rule for each");
  const path = pathRule(text.replace(/(.)\/$/, "$1"));
  // `/*` stands for the root itself too: to remove it is to remove them all.
  return { path: text === "/*" ? { ...path, infix: "", regex: "^/(?:[^/]*/)?$" } : path };
}

function ruleOf([given = "", ...args]: readonly string[], table: ProgramTable, nested = false): CommandRule {
  const program = given.replace(SYSTEM_FOLDER, "");
  const fields = args.map((text) => ({ text, span: [0, 0] as const }));
  const { parsed } = describe(program.slice(program.lastIndexOf("/") + 1), fields, table);
  const uses = operandsOf(parsed).filter((use) => !use.field.implied);
  const named = uses.filter((use) => use.field.text !== "*");
  const operands = named.map(operandOf);
  const options = Array.from(parsed.options, ([name, values]) => [name, values.map(({ text }) => textMatcher(text))]);
  const rule: CommandRule = {
    ...(program.includes("/") ? { path: pathRule(program) } : { program: textMatcher(program) }),
    subcommand: parsed.subcommand,
    options: Object.fromEntries(options),
    operands,
    tokens: [
      ...[
        ...Array.from(parsed.options, ([name, values]) => [name, ...values.map(({ text }) => text)]).flat(),
        ...parsed.subcommand,
      ].flatMap(tokensOf),
      ...operands.flatMap((operand, i) =>
        "path" in operand ? pathTokens(operand.path) : tokensOf(named[i]?.field.text ?? ""),
      ),
    ],
  };
  const star = uses.findIndex((use) => use.field.text === "*");
  if (star >= 0 || args.at(-1) === "*") rule.rest = { at: star >= 0 ? star : named.length };
  if (/[*?[]/.test(named.at(-1)?.field.text ?? "")) rule.repeats = true;
  const wrapped = parsed.wrapped[0]?.argv.map((field) => field.text) ?? [];
  if (wrapped.some((word) => word !== "*")) {
    if (nested) throw new Error("it names a command inside a command inside a command; name the innermost alone");
    rule.wraps = ruleOf(wrapped, table, true);
  }
  return rule;
}

/** Reads `program:arguments` with the parser that reads commands, so that spelling does not matter in either. */
export function commandRule(pattern: string, table: ProgramTable): CommandRule {
  const [, program = "", args = "*"] = /^([^:]*)(?::(.*))?$/s.exec(pattern.trim()) ?? [];
  if (program === "") throw new Error("it names no program");
  if (/\s/.test(program)) {
    const spelt = pattern.trim().replace(/:\*$/, " *").replace(/\s+/, ":");
    throw new Error(`a colon must follow the program, as in ${JSON.stringify(spelt)}`);
  }
  const [words = [], target, ...more] = splitWords(args);
  const rule = ruleOf([program, ...words], table);
  if (!target) return rule;
  if (more.length > 0 || target.length === 0) throw new Error("a pattern takes one pipe, with a program after it");
  const [name = "", ...rest] = target.flatMap((word, i) => (i === 0 ? word.split(":") : [word]));
  const into = ruleOf([name, ...rest], table, true);
  return { ...rule, into: describe(name, [], table).quirk?.shell ? { ...into, shell: true } : into };
}
