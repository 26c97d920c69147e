import { type Field, spanOf, unknownField } from "../../field.js";
import { operandsOf } from "../arguments.js";
import type { Quirk, Run } from "../run.js";

/** Puts `value` in place of each `mark` in a word. */
export function substitute(field: Field, mark: string | RegExp, value: Field): Field {
  const [first = "", ...rest] = field.text.split(mark);
  if (rest.length === 0) return field;
  if (!value.unknown)
    return field.unknown
      ? { ...field, unknown: { prefix: "", many: false } }
      : { ...field, text: [first, ...rest].join(value.text) };
  const prefix = field.unknown ? "" : first + value.unknown.prefix;
  return { ...field, from: value.from, paths: value.paths, unknown: { prefix, many: value.unknown.many } };
}

/** The command of `find -exec`, with the found path in place of `{}`. */
export function execArgv(argv: readonly Field[], { parsed }: Run): Field[] {
  const starts = operandsOf(parsed).filter((use) => use.role !== "text");
  // A found path begins with a starting point, so it cannot be taken for an option.
  const [only] = starts;
  const prefix =
    starts.length === 1 && only && !only.field.unknown && !parsed.options.has("execdir") ? only.field.text : ".";
  const found = { ...unknownField("{}", spanOf(argv), true, prefix), paths: true };
  const filled = argv.map((field) => substitute(field, /\{[/.]{0,2}\}/, found));
  return filled.some((field, i) => field !== argv[i]) || parsed.grammar.syntax.has("single-dash")
    ? filled
    : [...filled, found];
}

/** Brackets, `!` and `,` belong to the expression, and are not starting points. */
export const find: Quirk = {
  normalize(parsed) {
    const [first] = operandsOf(parsed);
    parsed.uses = parsed.uses.filter((use) => use.option !== undefined || !/^[(),!]$/.test(use.field.text));
    if (first && operandsOf(parsed).length === 0)
      parsed.uses.push({ ...first, field: { text: ".", span: first.field.span, implied: true } });
  },
};

export const xargs: Quirk = {
  act({ parsed, state, scope, analysis }) {
    const { options } = parsed;
    const argv = parsed.wrapped.pop()?.argv;
    if (!argv) return undefined;
    const given = options.get("I") ?? options.get("replace");
    const mark = given && (given.at(-1)?.text ?? "{}");
    const batched = [...options.keys()].some(
      (name) => !["I", "replace", "no-run-if-empty", "verbose", "max-procs"].includes(name),
    );
    const { text, from } = scope.stdin;
    const known = text === undefined || batched || /["'\\]/.test(text) ? undefined : text;
    const span = spanOf(argv);
    const items = known
      ?.split(mark ? /\n\s*/ : /\s+/)
      .filter(Boolean)
      .map((item): Field => ({ text: item.trimStart(), span, from }));
    const input = { ...unknownField(mark ?? "{}", span, !mark, pathStart(from, analysis)), from, paths: true };
    const runs = mark
      ? (items?.length ? items : [input]).map((item) => argv.map((field) => substitute(field, mark, item)))
      : [[...argv, ...(items ?? [input])]];
    for (const each of runs) analysis.launch(each, state, { ...scope, stdin: { from } });
    return undefined;
  },
};

/** What `find` prints begins with its starting point, unless it is told to print something else. */
function pathStart(from: readonly number[], { collector }: Run["analysis"]): string {
  const source = from.length === 1 ? collector.facts.commands[from[0] ?? 0] : undefined;
  return source?.program === "find" && source.options.print0 && !source.options.printf ? "." : "";
}
