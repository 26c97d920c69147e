import type { Function as FunctionNode } from "unbash";
import type { Field } from "../field.js";
import { afterwards, either, type Outcome, type Scope, sharedStdin } from "./scope.js";
import { forgetVariables, type ShellFunction, type State, union, type Variable, withVariable } from "./state.js";

export function defineFunction(node: FunctionNode, state: State, { analysis, anchor }: Scope): State {
  const definition = analysis.functions.get(node) ?? { node, anchor, definedIn: state, called: false };
  analysis.functions.set(node, definition);
  analysis.spend(state.functions.size / 64);
  return { ...state, functions: new Map(state.functions).set(node.name.value, { definition }) };
}

export function callFunction(
  definition: ShellFunction,
  args: readonly Field[] | undefined,
  state: State,
  scope: Scope,
): Outcome {
  const { analysis } = scope;
  const { node, anchor } = definition;
  const stack = scope.frame?.stack ?? [];
  definition.called = true;
  if (stack.includes(definition)) {
    const origin = { span: anchor ?? ([node.pos, node.end] as const), command: scope.parent };
    analysis.collector.unknown("program", node.name.text, "the function calls itself", origin);
    return either(forgetVariables(state));
  }
  const frame = {
    returns: [] as State[],
    locals: new Map<string, Variable | undefined>(),
    stack: [...stack, definition],
  };
  const inner = { ...scope, anchor, frame, loops: undefined, stdin: sharedStdin(scope) };
  if (node.body.type === "CompoundList") return either(state);
  const outcome = analysis.walk(node.body, [{ ...state, args }], inner);
  const states = union(afterwards(outcome), frame.returns).map((end) =>
    [...frame.locals].reduce<State>((each, [name, before]) => withVariable(each, name, before), {
      ...end,
      args: state.args,
    }),
  );
  return { ok: states, failed: states, output: frame.returns.length > 0 ? undefined : outcome.output };
}

/** A function can be called in ways that analysis does not follow, so every body is judged at least once. */
export function judgeUncalled(scope: Scope): void {
  for (const definition of scope.analysis.functions.values()) {
    if (!definition.called) callFunction(definition, undefined, forgetVariables(definition.definedIn), scope);
  }
}
