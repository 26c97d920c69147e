import { deeper } from "../limits.js";
import { recordCommand } from "../programs/record.js";
import { type Argument, builtinOptions } from "./builtin.js";
import { CONTROL_BUILTINS } from "./control-builtins.js";
import { isBashOnly } from "./dialect.js";
import { confirmFolders, FOLDER_BUILTINS } from "./folder-builtins.js";
import { callFunction } from "./functions.js";
import { OPTION_BUILTINS } from "./option-builtins.js";
import { anyOf, either, mayDrop, type Outcome, type Scope } from "./scope.js";
import type { State } from "./state.js";
import { VARIABLE_BUILTINS } from "./variable-builtins.js";

const BUILTINS = new Map(
  Object.entries({ ...CONTROL_BUILTINS, ...FOLDER_BUILTINS, ...OPTION_BUILTINS, ...VARIABLE_BUILTINS }),
);
const RUNS_CODE = new Set(["eval", "source", "."]);
const TAKES_ONE = new Set(["exit", "return", "shift", "break", "continue"]);
const PREFIXES = new Set(["command", "builtin", "exec"]);

/** Runs an argv as the shell would: as a function, else as a built-in, else as a program. */
export function dispatch(argv: readonly Argument[], state: State, scope: Scope): Outcome {
  const [first] = argv;
  if (!first) return either(state, "");
  const { aliases, collector } = scope.analysis;
  if (aliases.has(first.text)) collector.unknown("program", first.text, "it may be an alias", { span: first.span });
  const binding = first.unknown ? undefined : state.functions.get(first.text);
  if (!binding) return runBuiltin(argv, state, scope);
  return anyOf(
    binding.definitions.map((definition) => {
      if (!definition) return runBuiltin(argv, state, scope);
      const parent = recordCommand(argv, { harmless: true }, state, scope);
      return callFunction(definition, argv.slice(1), state, { ...scope, parent });
    }),
  );
}

function runBuiltin(argv: readonly Argument[], state: State, scope: Scope): Outcome {
  const name = !argv[0] || argv[0].unknown ? "" : argv[0].text;
  const builtin = BUILTINS.get(name);
  if (!builtin && !PREFIXES.has(name)) {
    const outcome = scope.analysis.launch(argv, state, scope);
    if (name === "mkdir") confirmFolders(argv.slice(1), state, scope);
    return outcome;
  }

  const args = argv.slice(1);
  const shell = RUNS_CODE.has(name);
  // Sourcing runs a file, which is no more harmless than handing it to `bash`.
  const harmless = !shell || name === "eval";
  const inner = { ...scope, parent: recordCommand(argv, { harmless, shell }, state, scope) };
  if (args.length > 1 && TAKES_ONE.has(name)) mayDrop(state, scope);
  if (builtin) {
    const outcome = builtin({ name, args, state, scope: inner });
    return scope.posix && isBashOnly(name) ? anyOf([outcome, either(state)]) : outcome;
  }

  const { letters, operands } = builtinOptions(args, "a");
  if (letters.has("v") || letters.has("V") || operands.length === 0) return either(state);
  inner.depth = deeper(scope.depth);
  if (name !== "exec") return runBuiltin(operands, state, inner);
  scope.analysis.launch(operands, state, inner);
  return either(state);
}
