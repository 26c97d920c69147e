import { posix } from "node:path";
import type { CommandFact } from "../facts.js";
import { type Field, spanOf } from "../field.js";
import type { Scope } from "../shell/scope.js";
import type { State } from "../shell/state.js";
import type { ParsedArguments } from "./arguments.js";

export interface CommandTraits {
  harmless?: boolean;
  shell?: boolean;
  path?: string;
  /** Without this, every argument is an operand. */
  parsed?: ParsedArguments;
}

function knownText(field: Field | undefined): string | null {
  return !field || field.unknown ? null : field.text;
}

export function optionFacts({ options }: ParsedArguments): CommandFact["options"] {
  const entries: [string, (string | null)[]][] = [];
  for (const [option, values] of options) entries.push([option, values.map(knownText)]);
  return Object.fromEntries(entries);
}

/** Two runs that agree in this give the same fact. */
function keyOf(argv: readonly Field[], fact: CommandFact, { parsed }: CommandTraits, cwd: string | undefined): string {
  let key = `${fact.span[0]} ${fact.span[1]} ${fact.parent} ${fact.harmless} ${fact.shell} ${!parsed} ${fact.path}\0${cwd}`;
  for (const { text, unknown, paths } of argv)
    key += unknown ? `\0?${unknown.many} ${paths} ${unknown.prefix.length} ${text}` : `\0=${text}`;
  return fact.env ? key + JSON.stringify(fact.env) : key;
}

/** Adds a command to the facts, with what feeds it, and returns its index. */
export function recordCommand(argv: readonly Field[], traits: CommandTraits, state: State, scope: Scope): number {
  const { collector, spend } = scope.analysis;
  const { parsed } = traits;
  const name = argv[0]?.text ?? "";
  const args = argv.slice(1).map((field) => field.text);
  const fact: CommandFact = {
    program: argv[0]?.unknown || !name.includes("/") ? name : posix.basename(name),
    args,
    options: parsed ? optionFacts(parsed) : {},
    operands: parsed ? [] : argv.slice(1).flatMap((field) => knownText(field) ?? []),
    span: spanOf(argv),
  };
  if (parsed?.subcommand.length) fact.subcommand = parsed.subcommand.join(" ");
  if (parsed?.open) fact.open = parsed.open;
  if (!parsed && fact.operands.length < args.length) fact.open = { kinds: ["word", "path"], count: 1, many: true };
  if (traits.path) fact.path = traits.path;
  if (traits.harmless) fact.harmless = true;
  if (traits.shell) fact.shell = true;
  if (scope.parent !== undefined) fact.parent = scope.parent;
  const env: [string, string | null][] = [];
  if (!traits.harmless)
    for (const [key, each] of state.variables) if (each.exported) env.push([key, knownText(each.items?.[0])]);
  if (env.length > 0) fact.env = Object.fromEntries(env);

  const key = keyOf(argv, fact, traits, state.cwd);
  spend(0.25 + key.length / 128);
  const index = collector.command(fact, key);
  scope.writers.add(index);
  collector.feed(scope.stdin.from, index);
  for (const field of argv) {
    // What a shell is given as data does not reach it as code.
    if (field.from && !traits.shell) collector.feed(field.from, index);
    if (field.unknown && field !== argv[0]) {
      collector.unknown("argument", field.text, "the value is known only at run time", {
        command: index,
        span: field.span,
      });
    }
  }
  return index;
}
