import { type Field, isInteger } from "../field.js";
import { type Binding, makeRoom, type State, UNKNOWN, type Variable } from "./state.js";

const MAX_STATES = 16;
const NO_FUNCTION: Binding = { definitions: [undefined] };
const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

function sameList<T>(a: readonly T[] | undefined, b: readonly T[] | undefined, same: (x: T, y: T) => boolean): boolean {
  if (a === b || !a || !b) return a === b;
  return a.length === b.length && a.every((each, i) => same(each, b[i] as T));
}

function sameMap<T>(a: ReadonlyMap<string, T>, b: ReadonlyMap<string, T>, same: (x: T, y: T) => boolean): boolean {
  if (a === b) return true;
  if (a.size !== b.size) return false;
  for (const [name, value] of a) {
    const other = b.get(name);
    if (other !== value && (other === undefined || !same(value, other))) return false;
  }
  return true;
}

function sameField(a: Field, b: Field): boolean {
  const [x, y] = [a.unknown, b.unknown];
  return a.text === b.text && x?.prefix === y?.prefix && x?.many === y?.many && x?.number === y?.number;
}

export function sameVariable(a: Variable, b: Variable): boolean {
  return (
    sameList(a.items, b.items, sameField) &&
    !a.exported === !b.exported &&
    !a.array === !b.array &&
    !a.special === !b.special &&
    !a.unscoped === !b.unscoped &&
    sameList(a.from ?? [], b.from ?? [], Object.is)
  );
}

function sameBinding(a: Binding, b: Binding): boolean {
  return !a.exported === !b.exported && sameList(a.definitions, b.definitions, Object.is);
}

function sameOptions(a: State, b: State): boolean {
  return (
    a.options === b.options || (a.options.size === b.options.size && [...a.options].every((x) => b.options.has(x)))
  );
}

export function sameState(a: State, b: State): boolean {
  return (
    a === b ||
    (a.cwd === b.cwd &&
      sameMap(a.variables, b.variables, sameVariable) &&
      sameMap(a.functions, b.functions, sameBinding) &&
      sameMap(a.hidden ?? NOTHING, b.hidden ?? NOTHING, sameVariable) &&
      sameList(a.args, b.args, sameField) &&
      sameList(a.folders, b.folders, Object.is) &&
      sameOptions(a, b))
  );
}

function isNumber({ items }: Variable): boolean {
  return items?.length === 1 && items.every(isInteger);
}

function widenVariable(name: string, a = UNKNOWN, b = UNKNOWN): Variable {
  if (a === b || sameVariable(a, b)) return a;
  const counter: Field = { text: `$${name}`, span: [0, 0], unknown: { prefix: "", many: false, number: true } };
  return {
    items: isNumber(a) && isNumber(b) ? [counter] : undefined,
    exported: a.exported || b.exported,
    array: a.array || b.array,
    special: a.special || b.special,
    unscoped: a.unscoped || b.unscoped,
    from: [...new Set([...(a.from ?? []), ...(b.from ?? [])])],
  };
}

function widenBinding(_name: string, a = NO_FUNCTION, b = NO_FUNCTION): Binding {
  if (a === b) return a;
  return { definitions: [...new Set([...a.definitions, ...b.definitions])], exported: a.exported || b.exported };
}

function widenMap<T>(
  a: ReadonlyMap<string, T>,
  b: ReadonlyMap<string, T>,
  join: (name: string, x?: T, y?: T) => T,
): Map<string, T> {
  const joined = new Map<string, T>();
  for (const [name, value] of a) joined.set(name, join(name, value, b.get(name)));
  for (const [name, value] of b) if (!a.has(name)) joined.set(name, join(name, undefined, value));
  return joined;
}

function widenOptions(a: State, b: State): State["options"] {
  if (sameOptions(a, b)) return a.options;
  const options = new Set([...a.options, ...b.options]);
  for (const option of options) {
    if (a.options.has(option) === b.options.has(option)) continue;
    // Assuming that `set -e` is off, or that `set -u` is on, only adds possibilities.
    if (option === "errexit") options.delete(option);
    else if (option !== "nounset") options.add("uncertain");
  }
  return options;
}

/** One state that covers both: whatever they disagree on is unknown. */
export function widen(a: State, b: State): State {
  if (a === b) return a;
  return {
    cwd: a.cwd === b.cwd ? a.cwd : undefined,
    variables: a.variables === b.variables ? a.variables : makeRoom(widenMap(a.variables, b.variables, widenVariable)),
    functions: a.functions === b.functions ? a.functions : widenMap(a.functions, b.functions, widenBinding),
    args: sameList(a.args, b.args, sameField) ? a.args : undefined,
    name: a.name,
    hidden: a.hidden === b.hidden ? a.hidden : widenMap(a.hidden ?? NOTHING, b.hidden ?? NOTHING, widenVariable),
    folders: sameList(a.folders, b.folders, Object.is) ? a.folders : [undefined],
    options: widenOptions(a, b),
  };
}

/** The distinct possibilities. Past a handful they fold into one, which keeps analysis linear. */
export function union(first: readonly State[], second: readonly State[]): readonly State[] {
  if (first === second || second.length === 0) return first;
  if (second.length === 1 && (first.length === 0 || (first.length === 1 && first[0] === second[0]))) return second;
  const states = [...first];
  for (const state of second) if (!states.some((each) => sameState(each, state))) states.push(state);
  return states.length > MAX_STATES ? [states.reduce(widen)] : states;
}
