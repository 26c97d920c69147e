import type { UnknownKind } from "../facts.js";
import { type Field, spanOf } from "../field.js";
import type { Scope } from "../shell/scope.js";
import type { State } from "../shell/state.js";
import type { ParsedArguments } from "./arguments.js";
import type { Toucher } from "./files.js";

/** One run of a program. `state` and `cwd` are as its options leave them, and `scope.parent` is its command. */
export interface Run extends Toucher {
  /** As they were given. */
  argv: readonly Field[];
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
  /** Completes a real command with what only its files, its input or its whole argument list can tell. */
  infer?(run: Run): void;
  /** Reports further effects, and returns the program's output if that is certain. */
  act?(run: Run): string | undefined;
  shell?: boolean;
}

export function reportUnknown(kind: UnknownKind, field: Field, reason: string, { analysis, command }: Toucher): void {
  analysis.collector.unknown(kind, field.text, reason, { command, span: field.span });
}

/** A word that the program supplies itself. Facts about it point at the whole command. */
export function ownWord(text: string, { argv }: Run): Field {
  return { text, span: spanOf(argv) };
}

/** Adds the plain spelling of what the program does as a command of its own, so that one rule covers both. */
export function alsoRuns(words: string, run: Run, args: readonly Field[] = []): void {
  run.analysis.launch([...words.split(" ").map((word) => ownWord(word, run)), ...args], run.state, run.scope);
}
