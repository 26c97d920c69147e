import type { Function as FunctionNode } from "unbash";
import type { Span } from "../facts.js";
import type { Field } from "../field.js";

const MAX_VARIABLES = 256;
const MAX_STATES = 16;

export interface Variable {
  /** One item for a plain value and none when unset. Undefined when not even the number of items is known. */
  items: readonly Field[] | undefined;
  exported?: boolean;
  /** Read-only, or with an attribute that rewrites what is assigned. */
  special?: boolean;
  from?: readonly number[];
}

export interface ShellFunction {
  node: FunctionNode;
  /** Set when the definition's positions do not index the command's own text. */
  anchor: Span | undefined;
  definedIn: State;
  called: boolean;
}

/** One possibility for what the shell knows at a point. States are immutable, so branches share them. */
export interface State {
  readonly cwd: string | undefined;
  /** A variable that is not here is unknown. */
  readonly variables: ReadonlyMap<string, Variable>;
  readonly functions: ReadonlyMap<string, { definition: ShellFunction; exported?: boolean }>;
  readonly args: readonly Field[] | undefined;
  /** `$0` */
  readonly name?: Field;
  readonly folders: readonly (string | undefined)[];
  /** Shell options that are on. `opaque` means that no variable can be tracked any more. */
  readonly options: ReadonlySet<string>;
}

export function knownValue(text: string): Variable {
  return { items: [{ text, span: [0, 0] }] };
}

/** What every new shell sets for itself. */
export const SHELL_DEFAULTS: readonly [string, Variable][] = [["IFS", knownValue(" \t\n")]];

export function initialState(cwd: string, home: string): State {
  const variables = new Map([...SHELL_DEFAULTS, ["HOME", knownValue(home)], ["CDPATH", { items: [] }]]);
  return { cwd, variables, functions: new Map(), args: undefined, folders: [], options: new Set() };
}

export function withVariable(state: State, name: string, variable: Variable | undefined): State {
  const variables = new Map(state.variables);
  const full = variables.size >= MAX_VARIABLES && !variables.has(name);
  if (variable && !full && !state.options.has("opaque")) variables.set(name, variable);
  else if (!variables.delete(name)) return state;
  return { ...state, variables };
}

/** Assigns, and keeps the variable's attributes. */
export function assign(state: State, name: string, value: Variable): State {
  const before = state.variables.get(name);
  const exported = value.exported ?? (before?.exported || state.options.has("allexport"));
  if (before?.special) return withVariable(state, name, { items: undefined, special: true, exported });
  return withVariable(state, name, { ...value, exported });
}

export function withOption(state: State, option: string, on: boolean): State {
  if (state.options.has(option) === on) return state;
  const options = new Set(state.options);
  if (on) options.add(option);
  else options.delete(option);
  return { ...state, options };
}

/** After code that analysis could not read, any variable may have changed. Scripts leave these few alone. */
export function forgetVariables(state: State): State {
  const kept = [...state.variables].filter(([name]) => name === "HOME" || name === "IFS" || name === "CDPATH");
  return { ...state, variables: new Map(kept) };
}

function sameFields(a: readonly Field[] | undefined, b: readonly Field[] | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  return a.length === b.length && a.every((each, i) => each.text === b[i]?.text && !each.unknown === !b[i].unknown);
}

function sameVariable(a: Variable, b: Variable | undefined): boolean {
  if (a === b || !b) return a === b;
  const sameSources = (a.from?.length ?? 0) === (b.from?.length ?? 0);
  return sameFields(a.items, b.items) && !a.exported === !b.exported && !a.special === !b.special && sameSources;
}

function sameMap<T>(a: ReadonlyMap<string, T>, b: ReadonlyMap<string, T>, same: (x: T, y?: T) => boolean): boolean {
  if (a === b) return true;
  if (a.size !== b.size) return false;
  for (const [name, value] of a) if (!same(value, b.get(name))) return false;
  return true;
}

export function sameState(a: State, b: State): boolean {
  return (
    a === b ||
    (a.cwd === b.cwd &&
      sameMap(a.variables, b.variables, sameVariable) &&
      sameMap(a.functions, b.functions, (x, y) => x.definition === y?.definition) &&
      sameFields(a.args, b.args) &&
      a.folders.join("\0") === b.folders.join("\0") &&
      a.options.size === b.options.size &&
      [...a.options].every((option) => b.options.has(option)))
  );
}

/** One state that covers both: whatever they disagree on is unknown. */
export function widen(a: State, b: State): State {
  if (sameState(a, b)) return a;
  const variables = new Map<string, Variable>();
  for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
    const [x, y] = [a.variables.get(name), b.variables.get(name)];
    const from = [...new Set([...(x?.from ?? []), ...(y?.from ?? [])])];
    const either = { items: undefined, exported: x?.exported || y?.exported, special: x?.special || y?.special, from };
    if (variables.size < MAX_VARIABLES) variables.set(name, x && sameVariable(x, y) ? x : either);
  }
  const functions = new Map([...a.functions].filter(([name, f]) => b.functions.get(name)?.definition === f.definition));
  // Calls to a function that only some possibilities have are no longer followed.
  for (const [name, { definition }] of [...a.functions, ...b.functions]) definition.called &&= functions.has(name);
  const sameOptions = [...a.options].sort().join() === [...b.options].sort().join();
  return {
    cwd: a.cwd === b.cwd ? a.cwd : undefined,
    variables,
    functions,
    args: sameFields(a.args, b.args) ? a.args : undefined,
    folders: a.folders.join("\0") === b.folders.join("\0") ? a.folders : [undefined],
    options: sameOptions ? a.options : new Set([...a.options, ...b.options, "uncertain"]),
  };
}

/** The distinct possibilities. Past a handful they fold into one, which keeps analysis linear. */
export function union(first: readonly State[], second: readonly State[]): readonly State[] {
  if (first === second || second.length === 0) return first;
  if (first.length === 0 && second.length === 1) return second;
  const states = [...first];
  for (const state of second) if (!states.some((each) => sameState(each, state))) states.push(state);
  return states.length > MAX_STATES ? [states.reduce(widen)] : states;
}
