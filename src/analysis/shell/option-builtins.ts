import type { Field } from "../field.js";
import { type Builtin, builtinOptions } from "./builtin.js";
import { reportRereading } from "./parser-gaps.js";
import { either } from "./scope.js";
import { type State, withOption } from "./state.js";

const shift: Builtin = ({ args, state, scope }) => {
  scope.analysis.spend((state.args?.length ?? 0) / 256);
  const count = args.length > 1 || !/^\d+$/.test(args[0]?.text ?? "1") ? -1 : Number(args[0]?.text ?? 1);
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
  ["H", "histexpand"],
  ["e", "errexit"],
  ["u", "nounset"],
]);

const SET_NAMES =
  /^(?:allexport|braceexpand|err(?:exit|trace)|functrace|hashall|hist(?:expand|ory)|keyword|monitor|no(?:clobber|exec|glob|tify|unset)|physical|pipefail|posix|verbose|xtrace)$/;

/** Turned this way, these options change the grammar that analysis assumes. */
const REREADING = new Set(["-keyword", "+braceexpand", "-histexpand"]);

const SHOPTS = /^(?:dotglob|nullglob|failglob|nocaseglob|globstar|extglob|nocasematch|lastpipe|cdable_vars)$/;

const set: Builtin = ({ args, state: initial, scope }) => {
  let state = initial;
  for (let at = 0, arg = args[0]; arg; arg = args[++at]) {
    const open = arg.unknown
      ? /^(?:[-+]|$)/.test(arg.unknown.prefix)
      : /^[-+]\w*o/.test(arg.text) && args[at + 1]?.unknown;
    if (open) reportRereading(arg, scope);
    if (arg.text === "-" && at === args.length - 1) break;
    if (!/^[-+]./s.test(arg.text) || arg.text === "--") {
      return either({ ...state, args: args.slice(/^--?$/.test(arg.text) ? at + 1 : at) }, "");
    }
    // An option that bash rejects stops `set` part of the way.
    const named = !arg.text.includes("o") || SET_NAMES.test(args[at + 1]?.text ?? "posix");
    if (!named || /[^abefhkmnoptuvxBCEHPT]/.test(arg.text.slice(1))) {
      return either(withOption({ ...state, args: undefined }, "uncertain", true));
    }
    for (const letter of arg.text.slice(1)) {
      const option = letter === "o" ? args[++at]?.text : SET_LETTERS.get(letter);
      if (!option || ![...SET_LETTERS.values()].includes(option)) continue;
      state = withOption(state, option, arg.text[0] === "-");
      if (REREADING.has(arg.text[0] + option)) reportRereading(arg, scope);
    }
  }
  return either(state);
};

const shopt: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args);
  const on = letters.has("s");
  const open = call.args.find((arg) => arg.unknown);
  if (open) reportRereading(open, call.scope);
  if (!on && !letters.has("u")) return either(call.state);
  if (letters.has("o"))
    return set({ ...call, args: operands.flatMap((arg) => [{ ...arg, text: on ? "-o" : "+o" }, arg]) });
  const apply = (state: State, arg: Field): State =>
    SHOPTS.test(arg.text)
      ? withOption(state, arg.text, on)
      : withOption(state, "uncertain", state.options.has("uncertain") || (arg.text === "globskipdots" && !on));
  return either(operands.reduce(apply, call.state), operands.length > 0 ? "" : undefined);
};

export const OPTION_BUILTINS: Record<string, Builtin> = { shift, set, shopt };
