import type { AndOr, Case, CompoundList, If, ParsedScript, Pipeline, Redirected } from "unbash";
import { expandCondition } from "./conditions.js";
import { defineFunction } from "./functions.js";
import { branch, runAndOr, runList, runPipeline } from "./lists.js";
import { runArithmeticFor, runFor, runWhile } from "./loops.js";
import { checkSyntax, tryText } from "./parse.js";
import { checkParentheses, reportUnrecognised } from "./parser-gaps.js";
import { type Expansion, perhaps } from "./pieces.js";
import { union, widen } from "./possibilities.js";
import { expandRedirects } from "./redirects.js";
import {
  afterwards,
  anyOf,
  either,
  type Node,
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
  return { ok: outcome.ok, failed, output: redirects.diverted || redirects.mayFail ? undefined : outcome.output };
}

/** To a POSIX shell, `[[` is a program and `((` opens two subshells. */
function readAsCommands(text: string, node: Node, state: State, scope: Scope): void {
  tryText({ text, span: placeOf(node, scope) }, state, subshell(scope));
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
      checkParentheses(node, scope);
      return either(state, runList(node.body, [state], subshell(scope)).output);
    case "Coproc":
      walk(node.body, [state], subshell(scope, { stdin: { from: [] }, optional: true }));
      if (node.name?.parts) reportUnrecognised(node.name, scope);
      for (const suffix of ["", "_PID"]) {
        const name = node.name?.value ?? "COPROC";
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
      if (scope.posix) readAsCommands(`: ${scope.source.slice(node.pos + 2, node.end)}`, node, state, scope);
      perhaps(expansion, () => expandCondition(node.expression, expansion));
      return either(expansion.state, "");
    case "ArithmeticCommand":
      if (scope.posix) readAsCommands(node.body, node, state, scope);
      expandArithmetic(node.expression, expansion);
      return either(expansion.state, "");
    case "Function":
      return either(defineFunction(node, state, scope), "");
    default:
      reportUnrecognised(node, scope);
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
      if (scope.dropped.states.length > 0) outcome.output = undefined;
      if (scope.traps.size > 0) offerToTraps(afterwards(outcome), scope);
      return outcome;
    }
  }
}
