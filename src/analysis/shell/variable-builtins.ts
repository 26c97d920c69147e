import { dropStart, type Field, knownStart } from "../field.js";
import { checkEvaluated, evaluateArithmeticText } from "./arithmetic.js";
import { setVariable } from "./assignments.js";
import { type Argument, type Builtin, type BuiltinCall, builtinOptions } from "./builtin.js";
import type { Expansion } from "./pieces.js";
import { either } from "./scope.js";
import { forgetVariables, type State, type Variable, withOption, withVariable } from "./state.js";

const NAME = /^[A-Za-z_]\w*/;

/** The variable that an argument names. If that is not known, it could be any, `PATH` included. */
function nameOf(field: Argument, expansion: Expansion): string | undefined {
  if (field.assignment) return field.assignment.name;
  const start = knownStart(field);
  checkEvaluated(
    { text: field.unknown ? start : field.text.replace(/\]?\+?=(?!\().*/s, ""), span: field.span },
    expansion,
  );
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
      text !== undefined && name === field?.text ? [{ text, span: field?.span ?? [0, 0], from }] : undefined;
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

function markFunctions(state: State, names: readonly Field[], exported: boolean): State {
  const functions = new Map(state.functions);
  for (const { text } of names) {
    const found = functions.get(text);
    if (found && exported) functions.set(text, { ...found, exported });
    else if (!exported) functions.delete(text);
  }
  return { ...state, functions };
}

const declare: Builtin = ({ name: builtin, args, state, scope }) => {
  const { letters, operands } = builtinOptions(args);
  const exported = (builtin === "export" && !letters.has("n")) || letters.has("x");
  if (letters.has("f") || letters.has("F")) return either(exported ? markFunctions(state, operands, true) : state);
  if (letters.has("p")) return either(state);
  const expansion: Expansion = { state, scope };
  // Through a name reference, an assignment to one variable changes another.
  const reference = letters.has("n") && builtin !== "export";
  if (reference) expansion.state = withOption(forgetVariables(state), "opaque", true);
  const local = builtin !== "export" && builtin !== "readonly" && !letters.has("g") ? scope.frame?.locals : undefined;
  const rewritten = [..."iluAc"].some((letter) => letters.has(letter));

  for (const arg of operands) {
    const name = nameOf(arg, expansion);
    if (!name) continue;
    const before = expansion.state.variables.get(name);
    if (local && !local.has(name)) local.set(name, before);
    const value = valueIn(arg, name);
    const first = value?.items?.[0];
    if (first && letters.has("i")) evaluateArithmeticText(first, expansion);
    if (first && reference) fill([first], { name: builtin, args, state, scope });
    if (value) setVariable(name, value, arg.span, expansion);
    const now = expansion.state.variables.get(name);
    // `local` outside a function fails and assigns nothing.
    const lost = rewritten || (local && !value) || (builtin === "local" && !scope.frame);
    expansion.state = withVariable(expansion.state, name, {
      ...now,
      items: lost ? undefined : now?.items,
      exported: exported || (now?.exported && !letters.has("n")),
      special: now?.special || rewritten || builtin === "readonly" || letters.has("r"),
    });
  }
  return either(expansion.state, operands.length > 0 ? "" : undefined);
};

const unset: Builtin = ({ args, state, scope }) => {
  const { letters, operands } = builtinOptions(args);
  const expansion: Expansion = { state: letters.has("v") ? state : markFunctions(state, operands, false), scope };
  if (operands.some((arg) => arg.unknown)) expansion.state = { ...expansion.state, functions: new Map() };
  for (const arg of letters.has("f") ? [] : operands) {
    const name = nameOf(arg, expansion);
    // Inside a function, unsetting can uncover a caller's variable of the same name.
    const gone = arg.text === name && !scope.frame && !state.variables.get(name)?.special;
    if (name) expansion.state = withVariable(expansion.state, name, { items: gone ? [] : undefined });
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
    if (args[i - 1]?.text === "-v") checkEvaluated(arg, { scope });
  });
  return either(state, "");
};

const shift: Builtin = ({ args, state }) => {
  const count = Number(args[0]?.text ?? 1);
  const certain = count >= 0 && state.args?.slice(0, count).every((arg) => !arg.unknown?.many);
  if (certain && count > (state.args?.length ?? 0)) return either(state, "");
  return either({ ...state, args: certain ? state.args?.slice(count) : undefined }, "");
};

const SET_LETTERS = new Map([
  ["f", "noglob"],
  ["a", "allexport"],
  ["P", "physical"],
  ["k", "keyword"],
  ["B", "braceexpand"],
]);

const set: Builtin = ({ args, state: initial, scope }) => {
  let state = initial;
  for (let at = 0, arg = args[0]; arg; arg = args[++at]) {
    if (arg.unknown) return either(withOption({ ...state, args: undefined }, "uncertain", true));
    if (!/^[-+]./.test(arg.text) || arg.text === "--") {
      return either({ ...state, args: args.slice(/^--?$/.test(arg.text) ? at + 1 : at) }, "");
    }
    for (const letter of arg.text.slice(1)) {
      const option = letter === "o" ? args[++at]?.text : SET_LETTERS.get(letter);
      if (!option || ![...SET_LETTERS.values()].includes(option)) continue;
      state = withOption(state, option, arg.text[0] === "-");
      if (option !== "keyword" && option !== "braceexpand") continue;
      scope.analysis.collector.unknown("program", arg.text, "it changes how later words are read", { span: arg.span });
    }
  }
  return either(state);
};

const shopt: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args);
  const on = letters.has("s");
  if (!on && !letters.has("u")) return either(call.state);
  if (letters.has("o"))
    return set({ ...call, args: operands.flatMap((arg) => [{ ...arg, text: on ? "-o" : "+o" }, arg]) });
  const apply = (state: State, arg: Field): State =>
    withOption(state, arg.unknown ? "uncertain" : arg.text, on || !!arg.unknown);
  return either(operands.slice(0, 64).reduce(apply, call.state), "");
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
  shift,
  set,
  shopt,
};
