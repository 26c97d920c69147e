import type { Field } from "../field.js";
import type { Outcome, Scope } from "./scope.js";
import type { State, Variable } from "./state.js";

/** `export a=1` and its kin take assignments, which are not split like other arguments. */
export interface Argument extends Field {
  assignment?: { name: string; value: Variable };
}

export interface BuiltinCall {
  name: string;
  args: readonly Argument[];
  state: State;
  /** Its `parent` is this command. */
  scope: Scope;
}

export type Builtin = (call: BuiltinCall) => Outcome;

/** Splits a built-in's leading options from its operands. The letters in `valued` take a value. */
export function builtinOptions<T extends Field>(
  args: readonly T[],
  valued = "",
): { letters: Map<string, Field | undefined>; operands: readonly T[] } {
  const letters = new Map<string, Field | undefined>();
  let at = 0;
  for (let arg = args[0]; arg && !arg.unknown && /^[-+]./s.test(arg.text); arg = args[at]) {
    at++;
    if (arg.text === "--") break;
    for (let i = 1; i < arg.text.length; i++) {
      const letter = arg.text.charAt(i);
      const rest = arg.text.slice(i + 1);
      const takesValue = valued.includes(letter);
      letters.set(letter, takesValue ? (rest ? { ...arg, text: rest } : args[at++]) : undefined);
      if (takesValue) break;
    }
  }
  return { letters, operands: args.slice(at) };
}

/** A built-in that is given any other option fails and does nothing. */
export function hasOnly(letters: ReadonlyMap<string, unknown>, valid: string): boolean {
  return [...letters.keys()].every((letter) => valid.includes(letter));
}
