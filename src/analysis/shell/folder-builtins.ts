import type { Field } from "../field.js";
import { canonicalPath, writtenPath } from "../paths.js";
import { type Builtin, type BuiltinCall, builtinOptions } from "./builtin.js";
import { knownText } from "./parameters.js";
import { either, type Outcome } from "./scope.js";
import { knownValue, type State, withVariable } from "./state.js";

function moveTo(state: State, cwd: string | undefined): State {
  const left = withVariable(state, "OLDPWD", state.cwd === undefined ? undefined : knownValue(state.cwd));
  return { ...withVariable(left, "PWD", undefined), cwd };
}

/** A change to a folder that is there succeeds. Any other may fail and leave the shell where it was. */
function change(target: string | undefined, physical: boolean, call: BuiltinCall, from = call.state): Outcome {
  const { state, scope } = call;
  const searched = target !== undefined && !/^\.{0,2}(?:\/|$)/.test(target) && knownText("CDPATH", state) !== "";
  const base = target?.startsWith("/") ? "/" : state.cwd;
  if (target === undefined || base === undefined || searched) return { ok: [moveTo(from, undefined)], failed: [state] };
  const { view } = scope.analysis;
  const logical = writtenPath(base, target);
  const found = view.hasFolder(canonicalPath(view, "/", logical));
  // Bash tries the path with `..` removed first, and the physical path if that is not there.
  const resolved = canonicalPath(view, base, target);
  const follow = physical || state.options.has("physical") || (!found && view.hasFolder(resolved));
  return { ok: [moveTo(from, follow ? resolved : logical)], failed: found ? [] : [state] };
}

function textOf(field: Field | undefined): string | undefined {
  return field?.unknown ? undefined : field?.text;
}

const cd: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args);
  const [operand] = operands;
  if (operands.length > 1 && !operands.some((each) => each.unknown?.many)) return { ok: [], failed: [call.state] };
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

const popd: Builtin = ({ args, state }) => {
  if (state.folders.length === 0) return { ok: [], failed: [state] };
  const top = args.length === 0 ? state.folders.at(-1) : undefined;
  const rest = top === undefined ? LOST : { folders: state.folders.slice(0, -1) };
  return either(moveTo({ ...state, ...rest }, top));
};

export const FOLDER_BUILTINS: Record<string, Builtin> = {
  cd,
  pushd,
  popd,
  dirs: ({ args, state }) => either(args.length > 0 ? { ...state, ...LOST } : state),
  pwd: ({ args, state }) => either(state, args.length > 0 || state.cwd === undefined ? undefined : `${state.cwd}\n`),
};
