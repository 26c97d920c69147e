import type { Function as FunctionNode } from "unbash";
import type { Field } from "../field.js";
import { isSpecial } from "./dialect.js";
import { union } from "./possibilities.js";
import { afterwards, either, mayDrop, type Outcome, type Scope, sharedStdin } from "./scope.js";
import { forgetVariables, type ShellFunction, type State, withVariable } from "./state.js";

export function defineFunction(node: FunctionNode, state: State, { analysis, anchor, source }: Scope): State {
  const definition = analysis.functions.get(node) ?? { node, anchor, source, definedIn: state, called: false };
  analysis.functions.set(node, definition);
  analysis.spend(state.functions.size / 32);
  const exported = state.functions.get(node.name.value)?.exported || state.options.has("allexport");
  // Bash refuses a name with quotes or expansions in it, and in POSIX mode prefers its special built-ins.
  const sure = /^[\w:.+@/-]+$/.test(node.name.text) && !isSpecial(node.name.value);
  const before = state.functions.get(node.name.value)?.definitions ?? [undefined];
  const definitions = sure ? [definition] : [...new Set([...before, definition])];
  const functions = new Map(state.functions).set(node.name.value, { definitions, exported });
  return { ...state, functions };
}

/** The caller's state after the function has ended in `end`. */
function leave(end: State, caller: State): State {
  let state: State = { ...end, args: caller.args, hidden: caller.hidden };
  for (const [name, variable] of end.hidden ?? []) {
    if (!state.variables.get(name)?.unscoped) state = withVariable(state, name, variable);
  }
  return state;
}

export function callFunction(
  definition: ShellFunction,
  args: readonly Field[] | undefined,
  state: State,
  scope: Scope,
): Outcome {
  const { analysis } = scope;
  const { node, anchor, source } = definition;
  const stack = scope.frame?.stack ?? [];
  definition.called = true;
  if (stack.includes(definition)) {
    const origin = { span: anchor ?? ([node.pos, node.end] as const), command: scope.parent };
    analysis.collector.unknown("program", node.name.text, "the function calls itself", origin);
    return either(forgetVariables(state));
  }
  const frame = { returns: [] as State[], stack: [...stack, definition] };
  const dropped = { states: [] };
  const inner = { ...scope, anchor, source, dropped, frame, loops: undefined, stdin: sharedStdin(scope) };
  const outcome = analysis.walk(node.body, [{ ...state, args, hidden: undefined }], inner);
  for (const end of dropped.states) mayDrop(leave(end, state), scope);
  const states = union(afterwards(outcome), frame.returns).map((end) => leave(end, state));
  return { ok: states, failed: states, output: frame.returns.length > 0 ? undefined : outcome.output };
}

/** A function can be called in ways that analysis does not follow, so every body is judged at least once. */
export function judgeUncalled(definition: ShellFunction, scope: Scope): void {
  // Bash itself calls this one, with the words of any command that it cannot find.
  if (definition.called && definition.node.name.value !== "command_not_found_handle") return;
  callFunction(definition, undefined, forgetVariables(definition.definedIn), { ...scope, optional: true });
}
