import { dropStart, type Field, knownStart, unknownField } from "../field.js";
import { checkEvaluated, evaluateArithmeticText } from "./arithmetic.js";
import { type Argument, type Builtin, type BuiltinCall, builtinOptions, hasOnly } from "./builtin.js";
import type { Expansion } from "./pieces.js";
import { either } from "./scope.js";
import { checkRoom, setVariable } from "./set-variable.js";
import { type Binding, forgetVariables, type State, UNKNOWN, type Variable, withVariable } from "./state.js";

const NAME = /^[A-Za-z_]\w*/;

/** The variable that an argument names. If that is not known, it could be any, `PATH` included. */
function nameOf(field: Argument, expansion: Expansion): string | undefined {
  if (field.assignment) return field.assignment.name;
  const start = knownStart(field);
  const subscript = /^\w+(\[.*\])(?:\+?=|$)/s.exec(field.text)?.[1];
  if (subscript) evaluateArithmeticText({ ...field, text: subscript }, expansion);
  if (!field.unknown || (/^\w+=/.test(start) && !field.unknown.many)) return NAME.exec(start)?.[0];
  const origin = { span: field.span, command: expansion.scope.parent };
  expansion.scope.analysis.collector.unknown("code", field.text, "it can set any variable, such as PATH", origin);
  expansion.state = forgetVariables(expansion.state);
  return undefined;
}

/** Gives each named variable a value that comes from the command's input, or `text` if that is known. */
export function fill(names: readonly (Field | undefined)[], { state, scope }: BuiltinCall, text?: string): State {
  const expansion: Expansion = { state, scope };
  for (const field of names) {
    const name = field && nameOf(field, expansion);
    const from = scope.parent === undefined ? [] : [scope.parent];
    const items =
      text !== undefined && name && name === field?.text && !state.variables.get(name)?.array
        ? [{ text, span: field?.span ?? [0, 0], from }]
        : undefined;
    if (name) setVariable(name, { items, from }, field.span, expansion);
  }
  return expansion.state;
}

function valueIn(arg: Argument, name: string): Variable | undefined {
  if (arg.assignment) return arg.assignment.value;
  if (arg.text === name) return undefined;
  const plain = knownStart(arg).startsWith(`${name}=`) && arg.text[name.length + 1] !== "(";
  return { items: plain ? [dropStart(arg, name.length + 1)] : undefined, from: arg.from };
}

function changeFunctions(
  state: State,
  names: readonly Field[],
  change: (found: Binding) => Binding | undefined,
): State {
  const all = names.some((name) => name.unknown);
  const named = all ? [...state.functions.keys()] : names.map(({ text }) => text);
  if (!named.some((name) => state.functions.has(name))) return state;
  const functions = new Map(state.functions);
  for (const name of named) {
    const found = functions.get(name);
    const changed = found && change(found);
    if (changed) functions.set(name, changed);
    else functions.delete(name);
  }
  return { ...state, functions };
}

function perhapsUnbound(binding: Binding): Binding {
  return { ...binding, definitions: [...new Set([...binding.definitions, undefined])] };
}

const declare: Builtin = ({ name: builtin, args, state, scope }) => {
  const { letters, operands } = builtinOptions(args);
  if (!hasOnly(letters, builtin === "export" || builtin === "readonly" ? "aAfnp" : "aAcfFgiIlnprtux"))
    return either(state);
  const origin = { command: scope.parent, span: args[0]?.span };
  const removes = args.some((arg) => arg.text.startsWith("+")) || (builtin === "export" && letters.has("n"));
  const exported = !removes && (builtin === "export" || letters.has("x"));
  if (letters.has("f") || letters.has("F")) {
    if (letters.has("r") || builtin === "readonly") {
      scope.analysis.collector.unknown("code", builtin, "a read-only function outlasts its redefinition", origin);
    }
    const mark = (found: Binding): Binding => (removes ? perhapsUnbound(found) : { ...found, exported });
    return either(exported || removes ? changeFunctions(state, operands, mark) : state);
  }
  const scoped = builtin !== "export" && builtin !== "readonly";
  if (letters.has("p") && scoped) return either(state);
  if (letters.has("n") && scoped) {
    scope.analysis.collector.unknown("code", builtin, "through a reference, any variable can be set", origin);
    return either(forgetVariables(state));
  }
  const expansion: Expansion = { state, scope };
  const inFunction = Boolean(scope.frame?.stack.length);
  const unscoped = scoped && inFunction && letters.has("g");
  const local = scoped && inFunction && !unscoped;
  const rewritten = unscoped || [..."iluAc"].some((letter) => letters.has(letter));

  for (const arg of operands) {
    const name = nameOf(arg, expansion);
    if (!name) continue;
    const before = expansion.state.variables.get(name) ?? UNKNOWN;
    const fresh = local && !expansion.state.hidden?.has(name);
    if (fresh) expansion.state = { ...expansion.state, hidden: new Map(expansion.state.hidden).set(name, before) };
    scope.analysis.spend((expansion.state.hidden?.size ?? 0) / 32);
    const value = valueIn(arg, name) ?? (fresh ? UNKNOWN : undefined);
    const first = value?.items?.[0];
    // Bash parses a quoted `(…)` again when it is given to an array.
    const reparsed = !value?.array && /^[^=]*=\(/.test(knownStart(arg));
    if (reparsed) checkEvaluated(arg, scope);
    if (value && letters.has("i")) evaluateArithmeticText(first ?? unknownField(name, arg.span), expansion);
    if (value) setVariable(name, value, arg.span, expansion);
    const now = expansion.state.variables.get(name) ?? UNKNOWN;
    // `local` outside a function fails, and a new local array starts empty.
    const lost =
      rewritten || reparsed || (builtin === "local" && !inFunction) || (fresh && before.array && !value?.array);
    const array = now.array || letters.has("a") || letters.has("A");
    expansion.state = withVariable(expansion.state, name, {
      ...now,
      items: lost ? undefined : now.items,
      array,
      exported: !array && (exported || (now.exported && !removes)),
      special: now.special || rewritten || builtin === "readonly" || letters.has("r"),
      unscoped: now.unscoped || unscoped,
    });
    checkRoom(name, arg.span, expansion);
  }
  return either(expansion.state, operands.length > 0 && !letters.has("p") ? "" : undefined);
};

const unset: Builtin = ({ args, state, scope }) => {
  const { letters, operands } = builtinOptions(args);
  if (!hasOnly(letters, "f") && !hasOnly(letters, "nv")) return either(state);
  const sure = letters.has("f") && !operands.some((arg) => arg.unknown);
  // Without an option, a function goes only if there is no variable of its name.
  const unbound = changeFunctions(state, letters.has("v") ? [] : operands, sure ? () => undefined : perhapsUnbound);
  const expansion: Expansion = { state: unbound, scope };
  scope.analysis.spend(unbound === state ? 0 : state.functions.size / 4);
  for (const arg of letters.has("f") ? [] : operands) {
    const name = nameOf(arg, expansion);
    if (!name) continue;
    // Without `PATH`, programs are looked for in the working folder.
    if (name === "PATH") setVariable(name, UNKNOWN, arg.span, expansion);
    const before = expansion.state.variables.get(name);
    // Inside a function, unsetting can uncover a caller's variable of the same name.
    const after: Variable = scope.frame?.stack.length
      ? { ...before, items: undefined, special: true, unscoped: true }
      : arg.text !== name || before?.special || letters.has("n")
        ? { ...before, items: undefined }
        : { items: [] };
    expansion.state = withVariable(expansion.state, name, after);
  }
  return either(expansion.state, "");
};

const read: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args, "adinNptu");
  return either(fill([...operands, letters.get("a")], call), "");
};

const mapfile: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args, "dnOsuCc");
  const callback = letters.get("C");
  const { collector } = call.scope.analysis;
  if (callback)
    collector.unknown("program", callback.text, "the callback is run as shell code", { span: callback.span });
  return either(fill(operands, call), "");
};

const arithmetic: Builtin = ({ args, state, scope }) => {
  const expansion: Expansion = { state, scope };
  for (const arg of args) evaluateArithmeticText(arg, expansion);
  return either(expansion.state, "");
};

const test: Builtin = ({ args, state, scope }) => {
  args.forEach((arg, i) => {
    if (args[i - 1]?.text === "-v") checkEvaluated(arg, scope);
  });
  return either(state, "");
};

export const VARIABLE_BUILTINS: Record<string, Builtin> = {
  declare,
  typeset: declare,
  local: declare,
  export: declare,
  readonly: declare,
  unset,
  read,
  mapfile,
  readarray: mapfile,
  getopts: (call) => either(fill([call.args[1]], call), ""),
  wait: (call) => either(fill([builtinOptions(call.args, "p").letters.get("p")], call), ""),
  let: arithmetic,
  test,
  "[": test,
};
