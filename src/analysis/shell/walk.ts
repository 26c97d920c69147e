import type { AndOr, Case, CompoundList, If, ParsedScript, Pipeline, Redirected, Statement } from "unbash";
import { deeper } from "../limits.js";
import { expandCondition } from "./conditions.js";
import { defineFunction } from "./functions.js";
import { runArithmeticFor, runFor, runWhile } from "./loops.js";
import { checkSyntax } from "./parse.js";
import { type Expansion, perhaps } from "./pieces.js";
import { union, widen } from "./possibilities.js";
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
import { setVariable } from "./set-variable.js";
import { runSimpleCommand } from "./simple-command.js";
import type { State } from "./state.js";
import { offerToTraps } from "./traps.js";
import { expandArithmetic, expandValue } from "./words.js";

type Node = Statement["command"] | ParsedScript | CompoundList;

const UNREACHED: Outcome = { ok: [], failed: [] };

/** Code that cannot be reached is judged all the same, in the nearest states, but leads nowhere. */
function branch(node: Node, states: States, nearest: States, scope: Scope): Outcome {
  if (states.length > 0) return walk(node, states, scope);
  walk(node, nearest, subshell(scope, { optional: true }));
  return UNREACHED;
}

function runList({ commands }: ParsedScript | CompoundList, start: States, outer: Scope): Outcome {
  let scope = { ...outer, depth: deeper(outer.depth), stdin: commands.length > 1 ? sharedStdin(outer) : outer.stdin };
  let outcome: Outcome = { ok: start, failed: [] };
  let states = start;
  let reached = true;
  let output: string | undefined = "";
  for (const { command, background } of commands) {
    const next = afterwards(outcome);
    if (next.length > 0) states = next;
    else if (reached) [reached, scope] = [false, subshell(scope, { optional: true })];
    outcome = walk(command, states, background ? subshell(scope, { optional: true }) : scope);
    if (background) outcome = { ok: states, failed: [] };
    output = output === undefined || outcome.output === undefined ? undefined : output + outcome.output;
  }
  return reached ? { ok: outcome.ok, failed: outcome.failed, output } : UNREACHED;
}

function runAndOr({ commands, operators }: AndOr, start: States, outer: Scope): Outcome {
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

function runPipeline({ commands, operators, prefixes }: Pipeline, states: States, outer: Scope): Outcome {
  const negations = prefixes.filter((prefix) => prefix.type === "Negation").length;
  const scope = negations > 0 ? { ...outer, tested: true } : outer;
  let outcome: Outcome = { ok: states, failed: states };
  let { stdin } = scope;
  for (const [i, command] of commands.entries()) {
    const last = i === commands.length - 1;
    const writers = last ? scope.writers : new Set<number>();
    const stage = walk(command, states, commands.length === 1 ? scope : subshell(scope, { stdin, writers }));
    if (!last) stdin = { from: [...writers], text: operators[i] === "|" ? stage.output : undefined };
    else if (commands.length === 1) outcome = stage;
    else {
      const ends = states.some((state) => state.options.has("lastpipe")) ? union(states, afterwards(stage)) : states;
      outcome = { ok: ends, failed: ends, output: stage.output };
    }
  }
  return negations % 2 === 1 ? { ok: outcome.failed, failed: outcome.ok, output: outcome.output } : outcome;
}

function runIf(node: If, start: States, outer: Scope): Outcome {
  const scope = { ...outer, stdin: sharedStdin(outer), optional: true };
  const outcomes: Outcome[] = [];
  let states = start;
  for (const arm of [node, ...node.elif]) {
    const tested = branch(arm.clause, states, start, { ...scope, tested: true });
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
    perhaps(expansion, () => item.pattern.map((pattern) => expandValue(pattern, expansion)));
    const outcome = walk(item.body, union([expansion.state], fallen), scope);
    if (item.terminator === ";&" || item.terminator === ";;&") fallen = union(fallen, afterwards(outcome));
    outcomes.push(outcome);
  }
  const exhaustive = node.items.some((item) => item.pattern.some((pattern) => pattern.text === "*"));
  return { ...anyOf(exhaustive ? outcomes : [...outcomes, either(expansion.state)]), output: undefined };
}

function runRedirected(node: Redirected, state: State, scope: Scope): Outcome {
  const expansion: Expansion = { state, scope, readers: [] };
  const redirects = expandRedirects(node.redirects, expansion);
  const writers = new Set<number>();
  const outcome = walk(node.command, [expansion.state], { ...scope, writers, stdin: redirects.stdin ?? scope.stdin });
  const failed = redirects.mayFail ? union(outcome.failed, [expansion.state]) : outcome.failed;
  const from = [...writers];
  for (const writer of from) scope.writers.add(writer);
  redirects.report(undefined, { from, text: outcome.output });
  for (const reader of expansion.readers ?? []) reader({ from });
  return { ok: outcome.ok, failed, output: redirects.diverted ? undefined : outcome.output };
}

function runOne(
  node: Exclude<Node, ParsedScript | CompoundList | AndOr | Pipeline | If>,
  state: State,
  scope: Scope,
): Outcome {
  const { analysis } = scope;
  analysis.spend(0.5);
  if (node.type === "Command") return runSimpleCommand(node, state, scope);
  const shared = { ...scope, stdin: sharedStdin(scope) };
  const expansion: Expansion = { state, scope };
  switch (node.type) {
    case "Redirected":
      return runRedirected(node, state, scope);
    case "BraceGroup":
      return runList(node.body, [state], scope);
    case "Subshell":
      return either(state, runList(node.body, [state], subshell(scope)).output);
    case "Coproc":
      walk(node.body, [state], subshell(scope, { stdin: { from: [] }, optional: true }));
      for (const suffix of ["", "_PID"]) {
        const name = node.name ? expandValue(node.name, expansion).text : "COPROC";
        setVariable(name + suffix, { items: undefined }, placeOf(node, scope), expansion);
      }
      return either(expansion.state);
    case "While":
      return runWhile(node, state, shared);
    case "For":
    case "Select":
      return runFor(node, state, shared);
    case "ArithmeticFor":
      return runArithmeticFor(node, state, shared);
    case "Case":
      return runCase(node, state, { ...shared, optional: true });
    case "TestCommand":
      perhaps(expansion, () => expandCondition(node.expression, expansion));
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
      return runIf(node, states, scope);
    default: {
      const { analysis } = scope;
      analysis.forks -= states.length - 1;
      const judged = analysis.forks < 0 ? [states.reduce(widen)] : states;
      const outcome = anyOf(judged.map((state) => runOne(node, state, scope)));
      if (scope.traps.size > 0) offerToTraps(afterwards(outcome), scope);
      return outcome;
    }
  }
}
