import type { AndOr, Case, CompoundList, If, ParsedScript, Pipeline, Redirected, Statement } from "unbash";
import { deeper } from "../limits.js";
import { expandCondition } from "./conditions.js";
import { defineFunction } from "./functions.js";
import { runArithmeticFor, runFor, runWhile } from "./loops.js";
import { checkSyntax } from "./parse.js";
import type { Expansion } from "./pieces.js";
import { expandRedirects } from "./redirects.js";
import {
  afterwards,
  anyOf,
  either,
  type Outcome,
  placeOf,
  type Scope,
  type States,
  sharedStdin,
  subshell,
} from "./scope.js";
import { runSimpleCommand } from "./simple-command.js";
import { type State, union } from "./state.js";
import { expandArithmetic, expandValue } from "./words.js";

type Node = Statement["command"] | ParsedScript | CompoundList;

const UNREACHED: Outcome = { ok: [], failed: [] };

/** Code that cannot be reached is judged all the same, in the nearest states, but leads nowhere. */
function branch(node: Node, states: States, nearest: States, scope: Scope): Outcome {
  if (states.length > 0) return walk(node, states, scope);
  walk(node, nearest, subshell(scope));
  return UNREACHED;
}

function runList({ commands }: ParsedScript | CompoundList, start: States, outer: Scope): Outcome {
  const scope = { ...outer, depth: deeper(outer.depth), stdin: commands.length > 1 ? sharedStdin(outer) : outer.stdin };
  let outcome: Outcome = { ok: start, failed: [] };
  let nearest = start;
  let output: string | undefined = "";
  for (const { command, background } of commands) {
    const states = afterwards(outcome);
    if (states.length > 0) nearest = states;
    outcome = branch(command, states, nearest, background ? subshell(scope) : scope);
    if (background) outcome = { ok: states, failed: [] };
    output = output === undefined || outcome.output === undefined ? undefined : output + outcome.output;
  }
  return { ok: outcome.ok, failed: outcome.failed, output };
}

function runAndOr({ commands, operators }: AndOr, start: States, outer: Scope): Outcome {
  const scope = { ...outer, stdin: sharedStdin(outer) };
  let outcome: Outcome = { ok: start, failed: [] };
  commands.forEach((command, i) => {
    const onFailure = operators[i - 1] === "||";
    const next = branch(command, onFailure ? outcome.failed : outcome.ok, start, scope);
    outcome = onFailure
      ? { ok: union(outcome.ok, next.ok), failed: next.failed }
      : { ok: next.ok, failed: union(outcome.failed, next.failed) };
  });
  return outcome;
}

function runPipeline({ commands, prefixes }: Pipeline, states: States, scope: Scope): Outcome {
  let outcome: Outcome = { ok: states, failed: states };
  let { stdin } = scope;
  for (const [i, command] of commands.entries()) {
    const last = i === commands.length - 1;
    const writers = last ? scope.writers : new Set<number>();
    const stage = walk(command, states, commands.length === 1 ? scope : subshell(scope, { stdin, writers }));
    if (!last) stdin = { from: [...writers], text: stage.output };
    else if (commands.length === 1) outcome = stage;
    else {
      const ends = states.some((state) => state.options.has("lastpipe")) ? union(states, afterwards(stage)) : states;
      outcome = { ok: ends, failed: ends, output: stage.output };
    }
  }
  const negated = prefixes.filter((prefix) => prefix.type === "Negation").length % 2 === 1;
  return negated ? { ok: outcome.failed, failed: outcome.ok, output: outcome.output } : outcome;
}

function runIf(node: If, start: States, scope: Scope): Outcome {
  const outcomes: Outcome[] = [];
  let states = start;
  for (const arm of [node, ...node.elif]) {
    const tested = branch(arm.clause, states, start, scope);
    outcomes.push(branch(arm.then, tested.ok, start, scope));
    states = tested.failed;
  }
  outcomes.push(node.else ? branch(node.else, states, start, scope) : { ok: states, failed: [] });
  return { ...anyOf(outcomes), output: undefined };
}

function runCase(node: Case, state: State, scope: Scope): Outcome {
  const expansion: Expansion = { state, scope };
  expandValue(node.word, expansion);
  const outcomes: Outcome[] = [];
  let fallen: States = [];
  for (const item of node.items) {
    for (const pattern of item.pattern) expandValue(pattern, expansion);
    const outcome = walk(item.body, union([expansion.state], fallen), scope);
    if (item.terminator === ";&" || item.terminator === ";;&") fallen = union(fallen, afterwards(outcome));
    outcomes.push(outcome);
  }
  return anyOf([...outcomes, either(expansion.state)]);
}

function runRedirected(node: Redirected, state: State, scope: Scope): Outcome {
  const expansion: Expansion = { state, scope, readers: [] };
  const redirects = expandRedirects(node.redirects, expansion);
  const writers = new Set<number>();
  const outcome = walk(node.command, [expansion.state], { ...scope, writers, stdin: redirects.stdin ?? scope.stdin });
  const from = [...writers];
  for (const writer of from) scope.writers.add(writer);
  redirects.report(undefined, { from, text: outcome.output });
  for (const reader of expansion.readers ?? []) reader({ from });
  return { ok: outcome.ok, failed: outcome.failed, output: redirects.diverted ? undefined : outcome.output };
}

function runOne(
  node: Exclude<Node, ParsedScript | CompoundList | AndOr | Pipeline | If>,
  state: State,
  scope: Scope,
): Outcome {
  const { analysis } = scope;
  const shared = node.type === "Command" ? scope : { ...scope, stdin: sharedStdin(scope) };
  const expansion: Expansion = { state, scope };
  analysis.spend(0.5);
  switch (node.type) {
    case "Command":
      return runSimpleCommand(node, state, scope);
    case "Redirected":
      return runRedirected(node, state, scope);
    case "BraceGroup":
      return runList(node.body, [state], scope);
    case "Subshell":
      return either(state, runList(node.body, [state], subshell(scope)).output);
    case "Coproc":
      walk(node.body, [state], subshell(scope, { stdin: { from: [] } }));
      return either(state);
    case "While":
      return runWhile(node, state, shared, runList);
    case "For":
    case "Select":
      return runFor(node, state, shared, runList);
    case "ArithmeticFor":
      return runArithmeticFor(node, state, shared, runList);
    case "Case":
      return runCase(node, state, shared);
    case "TestCommand":
      expandCondition(node.expression, expansion);
      return either(expansion.state, "");
    case "ArithmeticCommand":
      expandArithmetic(node.expression, expansion);
      return either(expansion.state, "");
    case "Function":
      return either(defineFunction(node, state, scope), "");
    default:
      analysis.collector.unknown("program", "", "this syntax is not recognised", { span: placeOf(node, scope) });
      return either(state);
  }
}

/** Judges a piece of the syntax tree in each state that can reach it. */
export function walk(node: Node, states: States, scope: Scope): Outcome {
  switch (node.type) {
    case "Script":
      checkSyntax(node, scope);
      return runList(node, states, scope);
    case "CompoundList":
      return runList(node, states, scope);
    case "AndOr":
      return runAndOr(node, states, scope);
    case "Pipeline":
      return runPipeline(node, states, scope);
    case "If":
      return runIf(node, states, { ...scope, stdin: sharedStdin(scope) });
    default:
      return anyOf(states.map((state) => runOne(node, state, scope)));
  }
}
