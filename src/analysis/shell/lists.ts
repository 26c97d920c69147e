import type { AndOr, CompoundList, ParsedScript, Pipeline } from "unbash";
import { deeper } from "../limits.js";
import { union } from "./possibilities.js";
import { afterwards, type Node, type Outcome, type Scope, type States, sharedStdin, subshell } from "./scope.js";

const UNREACHED: Outcome = { ok: [], failed: [] };

/** Code that cannot be reached is judged all the same, in the nearest states, but leads nowhere. */
export function branch(node: Node, states: States, nearest: States, scope: Scope): Outcome {
  if (states.length > 0) return scope.analysis.walk(node, states, scope);
  scope.analysis.walk(node, nearest, subshell(scope, { optional: true }));
  return UNREACHED;
}

export function runList({ type, commands }: ParsedScript | CompoundList, start: States, outer: Scope): Outcome {
  let scope = { ...outer, depth: deeper(outer.depth), stdin: commands.length > 1 ? sharedStdin(outer) : outer.stdin };
  if (type === "Script") scope.dropped = { states: [] };
  const { dropped } = scope;
  let outcome: Outcome = { ok: start, failed: [] };
  let states = start;
  let reached = true;
  let output: string | undefined = "";
  let lastEnd = 0;
  for (const { command, background, pos, end } of commands) {
    let next = afterwards(outcome);
    const gap = type === "Script" && scope.dropped.states.length > 0 ? scope.source.slice(lastEnd, pos) : "";
    if (gap.includes("\n")) {
      [next, output] = [union(next, scope.dropped.states), undefined];
      if (/(?<!\\)\n/.test(gap)) scope.dropped.states = [];
    }
    if (next.length > 0) states = next;
    else if (reached) [reached, scope] = [false, subshell(scope, { optional: true })];
    outcome = scope.analysis.walk(command, states, background ? subshell(scope, { optional: true }) : scope);
    if (background) outcome = { ok: states, failed: [] };
    output = output === undefined || outcome.output === undefined ? undefined : output + outcome.output;
    lastEnd = end;
  }
  const { ok, failed } = reached ? outcome : UNREACHED;
  return {
    ok,
    failed: type === "Script" ? union(failed, dropped.states) : failed,
    output: reached ? output : undefined,
  };
}

export function runAndOr({ commands, operators }: AndOr, start: States, outer: Scope): Outcome {
  const stdin = sharedStdin(outer);
  let outcome: Outcome = { ok: start, failed: [] };
  let nearest = start;
  commands.forEach((command, i) => {
    const onFailure = operators[i - 1] === "||";
    const [taken, skipped] = onFailure ? [outcome.failed, outcome.ok] : [outcome.ok, outcome.failed];
    const tested = outer.tested || i < commands.length - 1;
    if (taken.length > 0) nearest = taken;
    const next = branch(command, taken, nearest, {
      ...outer,
      stdin,
      tested,
      optional: outer.optional || skipped.length > 0,
    });
    outcome = onFailure
      ? { ok: union(skipped, next.ok), failed: next.failed }
      : { ok: next.ok, failed: union(skipped, next.failed) };
  });
  return outcome;
}

export function runPipeline({ commands, operators, prefixes }: Pipeline, states: States, outer: Scope): Outcome {
  const negations = prefixes.filter((prefix) => prefix.type === "Negation").length;
  const scope = negations > 0 ? { ...outer, tested: true } : outer;
  let outcome: Outcome = { ok: states, failed: states };
  let { stdin } = scope;
  for (const [i, command] of commands.entries()) {
    const last = i === commands.length - 1;
    const writers = last ? scope.writers : new Set<number>();
    const stage = scope.analysis.walk(
      command,
      states,
      commands.length === 1 ? scope : subshell(scope, { stdin, writers }),
    );
    if (!last) stdin = { from: [...writers], text: operators[i] === "|" ? stage.output : undefined };
    else if (commands.length === 1) outcome = stage;
    else {
      const ends = states.some((state) => state.options.has("lastpipe")) ? union(states, afterwards(stage)) : states;
      outcome = { ok: ends, failed: ends, output: stage.output };
    }
  }
  return negations % 2 === 1 ? { ok: outcome.failed, failed: outcome.ok, output: outcome.output } : outcome;
}
