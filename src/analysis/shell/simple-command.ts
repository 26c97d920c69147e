import type { Assignment, Command } from "unbash";
import { type Field, knownStart, unknownField } from "../field.js";
import { expandAssignment } from "./assignments.js";
import { expandBraces } from "./braces.js";
import type { Argument } from "./builtin.js";
import { endsSooner, isSpecial, reportDialect } from "./dialect.js";
import { dispatch } from "./dispatch.js";
import type { Expansion, Reading } from "./pieces.js";
import { union, widen } from "./possibilities.js";
import { expandRedirects } from "./redirects.js";
import { anyOf, either, type Outcome, placeOf, type Scope } from "./scope.js";
import { setVariable } from "./set-variable.js";
import { type State, withVariable } from "./state.js";
import { expandWord } from "./words.js";

function declaration(node: Assignment, expansion: Expansion): Argument[] {
  const { name, value: word } = node;
  const span = placeOf(node, expansion.scope);
  const expanded = expandAssignment(node, expansion);
  // Unlike a plain assignment, `export x={a,b}` expands its braces.
  const braced = word.type === "Word" && expandBraces(word, expansion.scope.analysis.spend);
  const value = braced ? { ...expanded, items: undefined } : expanded;
  const [only] = value.items ?? [];
  const plain = only && word.type === "Word" && !node.append;
  const field: Field =
    plain && !only.unknown
      ? { text: `${name}=${only.text}`, span }
      : unknownField(node.text, span, false, plain ? `${name}=${knownStart(only)}` : name);
  return [{ ...field, from: value.from, assignment: { name, value } }];
}

function expandArguments({ name, args }: Command, expansion: Expansion): Argument[] {
  const argv: Argument[] = name ? expandWord(name, expansion, true) : [];
  for (const word of args) {
    const fields = word.type === "Word" ? expandWord(word, expansion, argv.length === 0) : declaration(word, expansion);
    for (const field of fields) argv.push(field);
  }
  return argv;
}

function assignAll(assignments: readonly Assignment[], exported: boolean, expansion: Expansion): void {
  const start = expansion.state;
  for (const node of assignments) {
    // Only the first command of a substitution sees the assignments before it that are for one command.
    const partly = exported && /\$\(|`/.test(node.text) && start !== expansion.state;
    const value = expandAssignment(node, partly ? { ...expansion, state: widen(start, expansion.state) } : expansion);
    const given = exported
      ? { items: value.array ? undefined : value.items?.slice(0, 1), exported, from: value.from }
      : value;
    setVariable(node.name, given, placeOf(node, expansion.scope), expansion);
  }
}

/** Takes back the assignments that were for one command only. */
function restorer(names: readonly string[], before: State, during: State, kept: boolean): (end: State) => State {
  return (end) =>
    names.reduce((state, name) => {
      const now = end.variables.get(name);
      const untouched = !kept && now === during.variables.get(name);
      return withVariable(state, name, untouched ? before.variables.get(name) : { ...now, items: undefined });
    }, end);
}

function run(node: Command, expansion: Expansion): Outcome {
  const { scope } = expansion;
  const argv = expandArguments(node, expansion);
  const assignments = node.prefix.filter((each) => each.type === "Assignment");
  const [first] = argv;
  if (!first) assignAll(assignments, false, expansion);
  const redirects = node.redirects.length > 0 ? expandRedirects(node.redirects, expansion) : undefined;
  const before = expansion.state;
  if (first) assignAll(assignments, true, expansion);

  const writers = new Set<number>();
  const stdin = redirects?.stdin ?? scope.stdin;
  let { ok, failed, output } = first
    ? dispatch(argv, expansion.state, { ...scope, stdin, writers })
    : either(before, redirects ? undefined : "");
  const from = [...writers];
  // Output sent elsewhere can come back through `2>&1` or `/dev/stdout`, so its writers still count.
  for (const writer of from) scope.writers.add(writer);
  redirects?.report(from[0], { from, text: output });
  for (const reader of expansion.readers ?? []) reader({ from });

  if (first && assignments.length > 0) {
    const names = assignments.map(({ name }) => name);
    const restore = restorer(names, before, expansion.state, isSpecial(first.text));
    const same = failed === ok;
    ok = ok.map(restore);
    failed = same ? ok : failed.map(restore);
  }
  if (redirects?.mayFail) failed = union(failed, [before]);
  return { ok, failed, output: redirects?.diverted || redirects?.mayFail ? undefined : output };
}

export function runSimpleCommand(node: Command, state: State, scope: Scope): Outcome {
  if (scope.posix && endsSooner(node)) reportDialect(node.name?.text ?? "", placeOf(node, scope), scope);
  const others = new Set<Reading>();
  const outcome = run(node, { state, scope, readers: [], others });
  if (others.size === 0) return outcome;
  return anyOf([outcome, ...Array.from(others, (reading) => run(node, { state, scope, readers: [], reading }))]);
}
