import type { Field } from "../field.js";
import type { Scope } from "../shell/scope.js";
import type { State } from "../shell/state.js";
import type { ParsedArguments } from "./arguments.js";
import type { Toucher } from "./files.js";

/** One run of a program. `state` and `cwd` are as its options leave them, and `scope.parent` is its command. */
export interface Run extends Toucher {
  parsed: ParsedArguments;
  state: State;
  scope: Scope;
}

/** What a program does that its table entry cannot say. */
export interface Quirk {
  /** Rewrites the arguments before they are parsed. */
  prepare?(args: readonly Field[]): readonly Field[];
  /** Brings other spellings of one meaning into one form. Patterns in a policy pass through this too. */
  normalize?(parsed: ParsedArguments): void;
  /** Reports further effects, and returns the program's output if that is certain. */
  act?(run: Run): string | undefined;
  shell?: boolean;
}
