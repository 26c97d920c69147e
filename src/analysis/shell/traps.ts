import type { Builtin } from "./builtin.js";
import { runText } from "./parse.js";
import { sameState, sameVariable, union } from "./possibilities.js";
import { afterwards, either, type Scope, type States, subshell, type Trap } from "./scope.js";
import { type State, UNKNOWN } from "./state.js";

export const trap: Builtin = ({ args, state, scope }) => {
  const [handler, ...signals] = args[0]?.text === "--" ? args.slice(1) : args;
  if (!handler || (signals.length === 0 && !handler.unknown?.many) || /^-[lpP]*$/.test(handler.text)) {
    return either(state);
  }
  const atExit = signals.length > 0 && signals.every((signal) => /^(?:EXIT|0)$/i.test(signal.text));
  const key = `${handler.span} ${atExit} ${handler.text}`;
  const known = scope.analysis.traps.get(key) ?? { handler, atExit, scope, states: [] };
  scope.analysis.traps.set(key, known);
  scope.traps.add(known);
  return either(state);
};

/** A handler can run at any later point, so it is judged in every state that its shell passes through. */
export function offerToTraps(states: States, scope: Scope): void {
  scope.analysis.spend(scope.traps.size / 4);
  for (const each of scope.traps) each.states = union(each.states, states);
}

function keepsWhatIsKnown(before: State, after: State): boolean {
  return (
    sameState(before, { ...after, variables: before.variables }) &&
    [...before.variables].every(
      ([name, variable]) =>
        !variable.items?.some((item) => !item.unknown) || sameVariable(variable, after.variables.get(name) ?? UNKNOWN),
    )
  );
}

export function judgeTrap({ handler, atExit, scope, states }: Trap): void {
  for (const state of states) {
    const ends = afterwards(
      runText(handler, state, subshell(scope, { traps: new Set(), tested: true, optional: true })),
    );
    if (atExit || handler.unknown || ends.every((end) => keepsWhatIsKnown(state, end))) continue;
    const origin = { span: handler.span, command: scope.parent };
    scope.analysis.collector.unknown("code", handler.text, "the handler changes what later commands mean", origin);
  }
}
