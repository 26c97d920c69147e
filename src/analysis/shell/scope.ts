import type { CompoundList, Function as FunctionNode, ParsedScript, Statement } from "unbash";
import type { Collector } from "../collector.js";
import type { Span } from "../facts.js";
import type { Field, Stream } from "../field.js";
import type { Spend } from "../limits.js";
import type { Overlay } from "../overlay.js";
import type { ProgramTable } from "../programs/program-table.js";
import { union } from "./possibilities.js";
import type { ShellFunction, State } from "./state.js";

export type Node = Statement["command"] | ParsedScript | CompoundList;

export type States = readonly State[];

/** The states in which a piece of shell code can succeed and fail. Both are empty if control never comes back. */
export interface Outcome {
  ok: States;
  failed: States;
  /** Everything it prints, if that is certain. */
  output?: string;
}

export interface Trap {
  handler: Field;
  /** Runs only as its own shell ends. */
  atExit: boolean;
  scope: Scope;
  /** The states in which it could run. */
  states: States;
}

/** What one analysis shares. The grammar is recursive, so its entry points are here rather than imported. */
export interface Analysis {
  collector: Collector;
  view: Overlay;
  programs: ProgramTable;
  spend: Spend;
  /** What the command has put in files so far, by canonical path. */
  contents: Map<string, Stream>;
  functions: Map<FunctionNode, ShellFunction>;
  traps: Map<string, Trap>;
  aliases: Set<string>;
  /** Text that is run more than once is parsed once, so that it defines the same functions each time. */
  scripts: Map<string, ParsedScript>;
  /** How many more times a command may be judged in a further state. After that, states fold into one. */
  forks: number;
  /** The command's text holds something shaped like `a[$(cmd)]`. */
  hasSubscriptCode(): boolean;
  walk(node: Node, states: States, scope: Scope): Outcome;
  /** Judges an argv as a program, passing by functions and built-ins. */
  launch(argv: readonly Field[], state: State, scope: Scope): Outcome;
}

/** Where a piece of shell code stands. */
export interface Scope {
  analysis: Analysis;
  depth: number;
  stdin: Stream;
  /** Gathers the commands that write to this scope's stdout. */
  writers: Set<number>;
  /** Set inside text that is not the command's own, such as an `sh -c` argument: facts point here instead. */
  anchor?: Span;
  parent?: number;
  /** The enclosing loops, innermost last, with the states that jump to their end or their next round. */
  loops?: readonly { breaks: State[]; continues: State[] }[];
  /** The function call or sourced text being run. */
  frame?: { returns: State[]; stack: readonly ShellFunction[] };
  /** The handlers that this shell has set or inherited. */
  traps: Set<Trap>;
  /** A failure here does not end the shell under `set -e`. */
  tested?: boolean;
  /** Later code can run without this code having run. */
  optional?: boolean;
  /** The shell may not be bash. */
  posix?: boolean;
  /** The text that the nodes' positions index. */
  source: string;
  /** A failed expansion drops the rest of its line. These are the states in which the shell may go on after that. */
  dropped: { states: States };
}

export function either(state: State, output?: string): Outcome {
  const states = [state];
  return { ok: states, failed: states, output };
}

export function afterwards(outcome: Outcome): States {
  return union(outcome.ok, outcome.failed);
}

/** Joins the outcomes of alternatives. */
export function anyOf(outcomes: readonly Outcome[]): Outcome {
  return outcomes.reduce((a, b) => ({
    ok: union(a.ok, b.ok),
    failed: union(a.failed, b.failed),
    output: a.output === b.output ? a.output : undefined,
  }));
}

export function placeOf(node: { pos: number; end: number }, scope: Scope): Span {
  return scope.anchor ?? [node.pos, node.end];
}

/** A scope for code whose `break`, `return` and `local` cannot reach the code around it. */
export function subshell(scope: Scope, changes?: Partial<Scope>): Scope {
  const frame = scope.frame && { returns: [], stack: scope.frame.stack };
  const traps = new Set<Trap>();
  for (const trap of scope.traps) if (!trap.atExit) traps.add(trap);
  return { ...scope, loops: undefined, frame, traps, dropped: { states: [] }, ...changes };
}

/** Notes that an error here can make the shell drop the rest of the line. */
export function mayDrop(state: State, { dropped, analysis }: Scope): void {
  dropped.states = union(dropped.states, [state]);
  analysis.spend(dropped.states.length / 16);
}

/** Several commands may share one stdin, and then what each of them reads is not known. */
export function sharedStdin(scope: Scope): Stream {
  return scope.stdin.text === undefined ? scope.stdin : { from: scope.stdin.from };
}
