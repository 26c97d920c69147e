import type { Field } from "../field.js";
import { canonicalPath, MAX_PATH, writtenPath } from "../paths.js";
import { type Builtin, type BuiltinCall, builtinOptions, hasOnly } from "./builtin.js";
import { knownText } from "./parameters.js";
import { either, type Outcome, type Scope } from "./scope.js";
import { assign, knownValue, type State, UNKNOWN, withVariable } from "./state.js";

function moveTo(state: State, cwd: string | undefined): State {
  const before = knownText("PWD", state);
  const left = assign(state, "OLDPWD", before === undefined ? UNKNOWN : knownValue(before));
  return { ...withVariable(left, "PWD", undefined), cwd };
}

/** A change to a folder that is there succeeds. Any other may fail and leave the shell where it was. */
function change(target: string | undefined, physical: boolean, call: BuiltinCall, from = call.state): Outcome {
  const { state, scope } = call;
  const { options } = state;
  const failed = options.has("errexit") && !options.has("uncertain") && !scope.tested ? [] : [state];
  const searches = knownText("CDPATH", state) !== "" || options.has("cdable_vars") || options.has("uncertain");
  const base = state.cwd ?? (target?.startsWith("/") ? "/" : undefined);
  const lost = { ok: [moveTo(from, undefined)], failed };
  if (target === undefined || base === undefined || (searches && !/^\.{0,2}(?:\/|$)/.test(target))) return lost;
  const { view } = scope.analysis;
  const logical = writtenPath(base, target);
  if (logical.length > MAX_PATH) return lost;
  // Bash tries the path with `..` removed first, and the physical path if that is not there.
  const resolved = canonicalPath(view, base, target);
  // The links in /proc point elsewhere once the shell has moved.
  const follow = physical || logical.startsWith("/proc/") || options.has("physical");
  const found = view.hasFolder(follow ? resolved : canonicalPath(view, base, logical));
  const next = follow || (!found && view.hasFolder(resolved)) ? resolved : logical;
  // `missing/..` fails, although the path without it is there.
  const sure = found && !/[^/.]\.*\/+\.\.(?:\/|$)/.test(target);
  return { ok: [moveTo(from, next)], failed: sure ? [] : failed };
}

/** A plain `mkdir` that is sure to run makes a later `cd` certain. */
export function confirmFolders(args: readonly Field[], { cwd }: State, { analysis: { view }, optional }: Scope): void {
  const { letters, operands } = builtinOptions(args);
  const plain = hasOnly(letters, "pv");
  if (optional || cwd === undefined || !plain || operands.some((each) => each.unknown || each.text[0] === "-")) return;
  for (const { text } of operands) view.confirm(canonicalPath(view, cwd, text), letters.has("p"));
}

function textOf(field: Field | undefined): string | undefined {
  return field?.unknown ? undefined : field?.text;
}

const cd: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args);
  const [operand] = operands;
  if (operands.length > 1 && !operands.some((each) => each.unknown?.many)) return { ok: [], failed: [call.state] };
  if (!hasOnly(letters, "P") || operands.length > 1) {
    return change(undefined, false, call);
  }
  const variable = !operand ? "HOME" : operand.text === "-" ? "OLDPWD" : undefined;
  return change(variable ? knownText(variable, call.state) : textOf(operand), letters.has("P"), call);
};

const LOST: Pick<State, "folders"> = { folders: [undefined] };

const pushd: Builtin = (call) => {
  const { state, args } = call;
  const plain = args.length === 1 && !/^[-+]/.test(args[0]?.text ?? "") && state.folders.length < 64;
  if (!plain) return either(moveTo({ ...state, ...LOST }, undefined));
  return change(textOf(args[0]), false, call, { ...state, folders: [...state.folders, state.cwd] });
};

const popd: Builtin = (call) => {
  const { args, state } = call;
  if (state.folders.length === 0) return { ok: [], failed: [state] };
  const top = args.length === 0 ? state.folders.at(-1) : undefined;
  const rest = top === undefined ? LOST : { folders: state.folders.slice(0, -1) };
  return top === undefined
    ? either(moveTo({ ...state, ...rest }, top))
    : change(top, false, call, { ...state, ...rest });
};

export const FOLDER_BUILTINS: Record<string, Builtin> = {
  cd,
  pushd,
  popd,
  dirs: ({ args, state }) => either(args.length > 0 ? { ...state, ...LOST } : state),
  pwd: ({ args, state }) => {
    const plain = args.length === 0 && state.cwd !== undefined && !state.options.has("physical");
    return either(state, plain ? `${state.cwd}\n` : undefined);
  },
};
