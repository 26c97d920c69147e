import type { Function as FunctionNode } from "unbash";
import type { Span } from "../facts.js";
import type { Field } from "../field.js";

/** Every assignment copies the table, so its size bounds the cost of one. */
export const MAX_VARIABLES = 128;

export interface Variable {
  /** One item for a plain value and none when unset. Undefined when not even the number of items is known. */
  items: readonly Field[] | undefined;
  exported?: boolean;
  /** Arrays are never passed on to programs. */
  array?: boolean;
  /** Read-only, or with an attribute that rewrites what is assigned. */
  special?: boolean;
  /** Changed behind a `local` of the same name, so returning from the function does not restore it. */
  unscoped?: boolean;
  from?: readonly number[];
}

export interface ShellFunction {
  node: FunctionNode;
  /** Set when the definition's positions do not index the command's own text. */
  anchor: Span | undefined;
  source: string;
  definedIn: State;
  called: boolean;
}

/** What a name may stand for. `undefined` among the definitions means that it may be no function at all. */
export interface Binding {
  definitions: readonly (ShellFunction | undefined)[];
  exported?: boolean;
}

/** One possibility for what the shell knows at a point. States are immutable, so branches share them. */
export interface State {
  readonly cwd: string | undefined;
  /** A variable that is not here is unknown. */
  readonly variables: ReadonlyMap<string, Variable>;
  readonly functions: ReadonlyMap<string, Binding>;
  readonly args: readonly Field[] | undefined;
  /** `$0` */
  readonly name?: Field;
  /** What the running function's `local` variables hide. */
  readonly hidden?: ReadonlyMap<string, Variable>;
  readonly folders: readonly (string | undefined)[];
  /** Shell options that are on. `uncertain` means that any other may be on or off. */
  readonly options: ReadonlySet<string>;
}

export const UNKNOWN: Variable = { items: undefined };
export const DEFAULT_IFS = " \t\n";

export function knownValue(text: string): Variable {
  return { items: [{ text, span: [0, 0] }] };
}

/** What every new shell sets for itself. */
export const SHELL_DEFAULTS: readonly [string, Variable][] = [["IFS", knownValue(DEFAULT_IFS)]];

export function initialState(cwd: string, home: string): State {
  const variables = new Map(SHELL_DEFAULTS).set("HOME", knownValue(home)).set("CDPATH", { items: [] });
  return {
    cwd,
    variables,
    functions: new Map(),
    args: undefined,
    name: undefined,
    hidden: undefined,
    folders: [],
    options: new Set(),
  };
}

/** Parameters whose value the shell changes by itself, and which are always one number. */
export function isNumeric(name: string): boolean {
  return /^(?:[?$#]|S?RANDOM|SECONDS|LINENO|BASHPID|PPID|E?UID|EPOCHSECONDS|OPTIND|HISTCMD|SHLVL)$/.test(name);
}

function isAmbient(name: string): boolean {
  return name === "HOME" || name === "IFS" || name === "CDPATH";
}

/** Past the table's size, the oldest plain variable becomes unknown. */
export function makeRoom(variables: Map<string, Variable>): Map<string, Variable> {
  for (const [name, { exported, special }] of variables) {
    if (variables.size <= MAX_VARIABLES) break;
    if (!exported && !special && !isAmbient(name)) variables.delete(name);
  }
  return variables;
}

export function withVariable(state: State, name: string, variable: Variable | undefined): State {
  const present = state.variables.has(name);
  if (!present && (!variable || state.variables.size > MAX_VARIABLES)) return state;
  const variables = new Map(state.variables);
  if (variable) makeRoom(variables.set(name, variable));
  else variables.delete(name);
  return { ...state, variables };
}

/** Assigns, and keeps the variable's attributes. */
export function assign(state: State, name: string, value: Variable): State {
  const before = state.variables.get(name);
  const array = value.array || before?.array;
  const exported = value.exported ?? (!array && (before?.exported || state.options.has("allexport")));
  const items = before?.special ? undefined : value.items;
  const { special, unscoped } = before ?? UNKNOWN;
  return withVariable(state, name, { items, exported, array, special, unscoped, from: value.from });
}

export function withOption(state: State, option: string, on: boolean): State {
  if (state.options.has(option) === on) return state;
  const options = new Set(state.options);
  if (on) options.add(option);
  else options.delete(option);
  return { ...state, options };
}

/** After code that analysis could not read, any value may have changed. Scripts leave the ambient few alone. */
export function forgetVariables(state: State): State {
  const variables = new Map<string, Variable>();
  for (const [name, variable] of state.variables) {
    if (isAmbient(name)) variables.set(name, variable);
    else if (variable.exported || variable.special) variables.set(name, { ...variable, items: undefined });
  }
  return { ...state, variables };
}
