import type { Command } from "unbash";
import { type Field, unknownField } from "../field.js";
import { expandAssignment, setVariable } from "./assignments.js";
import type { Argument } from "./builtin.js";
import { dispatch } from "./dispatch.js";
import type { Expansion } from "./pieces.js";
import { expandRedirects } from "./redirects.js";
import { anyOf, either, type Outcome, placeOf, type Scope } from "./scope.js";
import { type State, withVariable } from "./state.js";
import { expandWord } from "./words.js";

function expandArguments(node: Command, expansion: Expansion): Argument[] {
  const words = node.name ? [node.name, ...node.args] : node.args;
  return words.flatMap((word): Argument[] => {
    if (word.type === "Word") return expandWord(word, expansion);
    const value = expandAssignment(word, expansion);
    const span = placeOf(word, expansion.scope);
    const [only] = value.items ?? [];
    const plain = only && !only.unknown && word.value.type === "Word" && !word.append;
    const field: Field = plain
      ? { text: `${word.name}=${only.text}`, span }
      : unknownField(word.text, span, false, word.name);
    return [{ ...field, from: value.from, assignment: { name: word.name, value } }];
  });
}

function run(node: Command, expansion: Expansion): Outcome {
  const { scope } = expansion;
  const argv = expandArguments(node, expansion);
  const redirects = node.redirects.length > 0 ? expandRedirects(node.redirects, expansion) : undefined;
  const before = expansion.state;
  const assignments = node.prefix.filter((each) => each.type === "Assignment");
  for (const assignment of assignments) {
    const value = expandAssignment(assignment, expansion);
    setVariable(
      assignment.name,
      argv.length > 0 ? { ...value, exported: true } : value,
      placeOf(assignment, scope),
      expansion,
    );
  }

  const writers = new Set<number>();
  const stdin = redirects?.stdin ?? scope.stdin;
  const outcome =
    argv.length > 0 ? dispatch(argv, expansion.state, { ...scope, stdin, writers }) : either(expansion.state);
  const from = [...writers];
  // Output sent elsewhere can come back through `2>&1` or `/dev/stdout`, so its writers still count.
  for (const writer of from) scope.writers.add(writer);
  redirects?.report(from[0], { from, text: outcome.output });
  for (const reader of expansion.readers ?? []) reader({ from });

  const silent = argv.length === 0 && !redirects;
  const output = silent ? "" : redirects?.diverted ? undefined : outcome.output;
  if (argv.length === 0 || assignments.length === 0) return { ok: outcome.ok, failed: outcome.failed, output };
  const restore = (state: State): State =>
    assignments.reduce((each, { name }) => withVariable(each, name, before.variables.get(name)), state);
  return { ok: outcome.ok.map(restore), failed: outcome.failed.map(restore), output };
}

export function runSimpleCommand(node: Command, state: State, scope: Scope): Outcome {
  const expansion: Expansion = { state, scope, readers: [] };
  const outcome = run(node, expansion);
  if (!expansion.sawDefault) return outcome;
  return anyOf([outcome, run(node, { state, scope, readers: [], takeDefaults: true })]);
}
