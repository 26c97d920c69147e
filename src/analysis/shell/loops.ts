import type { ArithmeticFor, For, Select, While } from "unbash";
import type { Field } from "../field.js";
import type { Expansion } from "./pieces.js";
import { sameState, union, widen } from "./possibilities.js";
import { afterwards, type Outcome, placeOf, type Scope, type States } from "./scope.js";
import { setVariable } from "./set-variable.js";
import type { State } from "./state.js";
import { expandArithmetic, expandWord } from "./words.js";

interface Loop {
  /** One round of the body. Returns the states that start the next round. */
  round(states: States): States;
  scope: Scope;
  finish(states: States): Outcome;
}

function openLoop(body: While["body"], outer: Scope): Loop {
  const jumps = { breaks: [] as State[], continues: [] as State[] };
  const scope = { ...outer, loops: [...(outer.loops ?? []), jumps] };
  let left: States = [];
  return {
    scope,
    round(states) {
      const ends = afterwards(scope.analysis.walk(body, states, scope));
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
function settle(start: State, { analysis }: Scope, round: (state: State) => States): State {
  const effects = (): number => analysis.contents.size + analysis.traps.size + analysis.aliases.size;
  let state = start;
  for (;;) {
    const before = effects();
    const next = round(state).reduce(widen, state);
    if (sameState(next, state) && effects() === before) return state;
    state = next;
  }
}

export function runWhile(node: While, start: State, outer: Scope): Outcome {
  const loop = openLoop(node.body, { ...outer, optional: true });
  const clause = { ...loop.scope, tested: true };
  let ends: States = [];
  settle(start, outer, (state) => {
    const tested = afterwards(outer.analysis.walk(node.clause, [state], clause));
    ends = tested;
    return loop.round(tested.length > 0 ? tested : [state]);
  });
  return loop.finish(ends);
}

export function runArithmeticFor(node: ArithmeticFor, start: State, outer: Scope): Outcome {
  const loop = openLoop(node.body, { ...outer, optional: true });
  const evaluate = (state: State, ...expressions: ArithmeticFor["test"][]): State => {
    const expansion: Expansion = { state, scope: outer };
    for (const expression of expressions) expandArithmetic(expression, expansion);
    return expansion.state;
  };
  const first = evaluate(start, node.initialize, node.test, node.update);
  return loop.finish([
    settle(first, outer, (state) => loop.round([state]).map((end) => evaluate(end, node.update, node.test))),
  ]);
}

export function runFor(node: For | Select, start: State, outer: Scope): Outcome {
  const expansion: Expansion = { state: start, scope: outer, others: new Set() };
  const expandList = (each: Expansion): Field[] => node.wordlist?.flatMap((word) => expandWord(word, each)) ?? [];
  const listed = node.wordlist ? expandList(expansion) : start.args;
  // Where a POSIX shell would make other words of the list, any of them can come in any round.
  const plain = expansion.others?.has("posix") ? expandList({ state: start, scope: outer, reading: "posix" }) : [];
  const items = plain.length > 0 ? plain.concat(listed ?? []) : listed;
  const certain = node.type === "For" && Boolean(items?.length) && !items?.some((item) => item.unknown?.many);
  const loop = openLoop(node.body, certain ? outer : { ...outer, optional: true });
  const bind = (state: State, item: Field | undefined): State => {
    const bound: Expansion = { state, scope: outer };
    // Splitting leaves the known start on the first word only, but every match of a pattern has it.
    const match = item?.paths && item.unknown ? { ...item, unknown: { ...item.unknown, many: false } } : undefined;
    const value = item?.unknown?.many ? match : item;
    setVariable(node.name.value, { items: value && [value], from: item?.from }, placeOf(node.name, outer), bound);
    return bound.state;
  };

  let states: States = [expansion.state];
  // A body that never runs is judged all the same.
  for (const item of items?.length ? items : [undefined]) {
    const once = plain.length === 0 && item && !item.unknown?.many && node.type === "For";
    const next = once
      ? loop.round(states.map((state) => bind(state, item)))
      : states.map((each) => settle(each, outer, (state) => loop.round([bind(state, item)])));
    // After a `break` that is certain, the remaining items are still judged.
    if (next.length > 0) states = next;
  }
  // A name that cannot be assigned skips the loop.
  if (!/^[A-Za-z_]\w*$/.test(node.name.text) || start.variables.get(node.name.text)?.special)
    states = union(states, [start]);
  return loop.finish(node.type === "Select" ? states.map((state) => bind(state, undefined)) : states);
}
