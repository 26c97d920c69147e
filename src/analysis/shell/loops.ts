import type { ArithmeticFor, For, Select, While } from "unbash";
import type { Field } from "../field.js";
import { setVariable } from "./assignments.js";
import type { Expansion } from "./pieces.js";
import { afterwards, type Outcome, placeOf, type Scope, type States } from "./scope.js";
import { type State, sameState, union, widen } from "./state.js";
import { expandArithmetic, expandWord } from "./words.js";

export type RunList = (list: While["body"], states: States, scope: Scope) => Outcome;

interface Loop {
  /** One round of the body. Returns the states that start the next round. */
  round(states: States): States;
  scope: Scope;
  finish(states: States): Outcome;
}

function openLoop(body: While["body"], outer: Scope, run: RunList): Loop {
  const jumps = { breaks: [] as State[], continues: [] as State[] };
  const scope = { ...outer, loops: [...(outer.loops ?? []), jumps] };
  let left: States = [];
  return {
    scope,
    round(states) {
      const ends = afterwards(run(body, states, scope));
      left = union(left, jumps.breaks.splice(0));
      return union(ends, jumps.continues.splice(0));
    },
    finish(states) {
      const ends = union(states, left);
      return { ok: ends, failed: ends };
    },
  };
}

/** Repeats a round, making unknown whatever it changes, until nothing more changes. */
function settle(start: State, round: (state: State) => States): State {
  let state = start;
  for (;;) {
    const next = round(state).reduce(widen, state);
    if (sameState(next, state)) return state;
    state = next;
  }
}

export function runWhile(node: While, start: State, outer: Scope, run: RunList): Outcome {
  const loop = openLoop(node.body, outer, run);
  let ends: States = [];
  settle(start, (state) => {
    const tested = afterwards(run(node.clause, [state], loop.scope));
    ends = tested;
    return loop.round(tested.length > 0 ? tested : [state]);
  });
  return loop.finish(ends);
}

export function runArithmeticFor(node: ArithmeticFor, start: State, outer: Scope, run: RunList): Outcome {
  const loop = openLoop(node.body, outer, run);
  const evaluate = (state: State, ...expressions: ArithmeticFor["test"][]): State => {
    const expansion: Expansion = { state, scope: outer };
    for (const expression of expressions) expandArithmetic(expression, expansion);
    return expansion.state;
  };
  const first = evaluate(start, node.initialize, node.test, node.update);
  return loop.finish([
    settle(first, (state) => loop.round([state]).map((end) => evaluate(end, node.update, node.test))),
  ]);
}

export function runFor(node: For | Select, start: State, outer: Scope, run: RunList): Outcome {
  const expansion: Expansion = { state: start, scope: outer };
  const items = node.wordlist ? node.wordlist.flatMap((word) => expandWord(word, expansion)) : start.args;
  const loop = openLoop(node.body, outer, run);
  const bind = (state: State, item: Field | undefined): State => {
    const bound: Expansion = { state, scope: outer };
    // Splitting leaves the known start on the first word only.
    const value = item?.unknown?.many ? undefined : item;
    setVariable(node.name.value, { items: value && [value], from: item?.from }, placeOf(node.name, outer), bound);
    return bound.state;
  };

  let states: States = [expansion.state];
  // A body that never runs is judged all the same.
  for (const item of items?.length ? items : [undefined]) {
    const once = item && !item.unknown?.many && node.type === "For";
    const bound = states.map((state) => bind(state, item));
    const next = once
      ? loop.round(bound)
      : states.map((each) => settle(each, (state) => loop.round([bind(state, item)])));
    // After a `break` that is certain, the remaining items are still judged.
    if (next.length > 0) states = next;
  }
  return loop.finish(node.type === "Select" ? states.map((state) => bind(state, undefined)) : states);
}
