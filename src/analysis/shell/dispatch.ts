import { deeper } from "../limits.js";
import { recordCommand } from "../programs/record.js";
import { type Argument, builtinOptions } from "./builtin.js";
import { CONTROL_BUILTINS } from "./control-builtins.js";
import { FOLDER_BUILTINS } from "./folder-builtins.js";
import { callFunction } from "./functions.js";
import { either, type Outcome, type Scope } from "./scope.js";
import type { State } from "./state.js";
import { VARIABLE_BUILTINS } from "./variable-builtins.js";

const BUILTINS = new Map(Object.entries({ ...CONTROL_BUILTINS, ...FOLDER_BUILTINS, ...VARIABLE_BUILTINS }));
const RUNS_CODE = new Set(["eval", "source", "."]);
const PREFIXES = new Set(["command", "builtin", "exec"]);

/** Runs an argv as the shell would: as a function, else as a built-in, else as a program. */
export function dispatch(argv: readonly Argument[], state: State, scope: Scope, functions = true): Outcome {
  const [first, ...args] = argv;
  if (!first) return either(state, "");
  const name = first.unknown ? "" : first.text;
  const definition = functions ? state.functions.get(name)?.definition : undefined;
  const builtin = BUILTINS.get(name);
  if (!definition && !builtin && !PREFIXES.has(name)) return scope.analysis.launch(argv, state, scope);

  const shell = !definition && RUNS_CODE.has(name);
  // Sourcing runs a file, which is no more harmless than handing it to `bash`.
  const harmless = !shell || name === "eval";
  const inner = { ...scope, parent: recordCommand(argv, { harmless, shell }, state, scope) };
  if (definition) return callFunction(definition, args, state, inner);
  if (builtin) return builtin({ name, args, state, scope: inner });

  const { letters, operands } = builtinOptions(args, "a");
  if (letters.has("v") || letters.has("V") || operands.length === 0) return either(state);
  inner.depth = deeper(scope.depth);
  return name === "exec" ? scope.analysis.launch(operands, state, inner) : dispatch(operands, state, inner, false);
}
