import { joinFields, unknownField } from "../field.js";
import { runScriptFile } from "../programs/shells.js";
import { type Builtin, builtinOptions } from "./builtin.js";
import { runText } from "./parse.js";
import { echoOutput, printfOutput } from "./print.js";
import { afterwards, either, type Outcome, sharedStdin, subshell } from "./scope.js";
import { forgetVariables, type State, union, widen, withOption } from "./state.js";
import { fill } from "./variable-builtins.js";

const NEVER_RETURNS: Outcome = { ok: [], failed: [] };

const jump: Builtin = ({ name, args, state, scope }) => {
  if (!scope.loops) return either(state, "");
  for (const loop of args.length === 0 ? scope.loops.slice(-1) : scope.loops) {
    (name === "break" ? loop.breaks : loop.continues).push(state);
  }
  return NEVER_RETURNS;
};

const leave: Builtin = ({ state, scope }) => {
  if (!scope.frame) return either(state);
  scope.frame.returns.push(state);
  return NEVER_RETURNS;
};

const evaluate: Builtin = ({ args, state, scope }) => {
  const operands = args[0]?.text === "--" ? args.slice(1) : args;
  if (operands.length === 0) return either(state, "");
  return runText(joinFields(operands), state, { ...scope, stdin: sharedStdin(scope) });
};

const source: Builtin = ({ args, state, scope }) => {
  const [file, ...rest] = builtinOptions(args, "p").operands;
  if (!file) return either(state);
  const frame = { returns: [], locals: scope.frame?.locals ?? new Map(), stack: scope.frame?.stack ?? [] };
  const outcome = runScriptFile(file, rest.length > 0 ? { ...state, args: rest } : state, { ...scope, frame });
  if (!outcome) return either(forgetVariables(state));
  const states = union(afterwards(outcome), frame.returns).map((each) =>
    rest.length > 0 ? { ...each, args: state.args } : each,
  );
  return { ok: states, failed: states };
};

/** A handler runs at any later point. It is judged as things stand now, and again with nothing known. */
const trap: Builtin = ({ args, state, scope }) => {
  const [handler, ...signals] = args[0]?.text === "--" ? args.slice(1) : args;
  if (!handler || signals.length === 0 || /^-[lp]*$/.test(handler.text)) return either(state);
  const ends = afterwards(runText(handler, state, subshell(scope)));
  if (handler.text.includes("$")) runText(handler, { ...forgetVariables(state), args: undefined }, subshell(scope));
  if (signals.every((signal) => /^(?:EXIT|0)$/i.test(signal.text))) return either(state, "");
  const after = ends.reduce<State>(widen, state);
  return either(after === state ? state : withOption(after, "opaque", true), "");
};

/** An alias stands for its text followed by any arguments. */
const alias: Builtin = ({ args, state, scope }) => {
  for (const arg of args) {
    const text = `${arg.text.replace(/^[^=]*=?/, "")} "$@"`;
    if (!arg.unknown && !arg.text.includes("=")) continue;
    runText(
      arg.unknown ? unknownField(text, arg.span) : { text, span: arg.span },
      { ...state, args: undefined },
      subshell(scope),
    );
  }
  return either(state);
};

const printf: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args, "v");
  const output = printfOutput(operands);
  return letters.has("v") ? either(fill([letters.get("v")], call, output), "") : either(call.state, output);
};

/** These can bind a name to another program or load code, given one of these options. */
const rebinding =
  (letters: string): Builtin =>
  ({ name, args, state, scope }) => {
    const found = args.find((arg) => arg.unknown || new RegExp(`^-\\w*[${letters}]`).test(arg.text));
    const origin = { span: found?.span, command: scope.parent };
    if (found) scope.analysis.collector.unknown("program", name, "it can make a name run another program", origin);
    return either(state);
  };

const inert: Builtin = ({ state }) => either(state);
const silent: Builtin = ({ state }) => either(state, "");

export const CONTROL_BUILTINS: Record<string, Builtin> = {
  ":": silent,
  true: silent,
  false: silent,
  echo: ({ args, state }) => either(state, echoOutput(args)),
  printf,
  break: jump,
  continue: jump,
  return: leave,
  exit: () => NEVER_RETURNS,
  eval: evaluate,
  source,
  ".": source,
  trap,
  alias,
  hash: rebinding("p"),
  enable: rebinding("fn"),
  compgen: rebinding("CFW"),
  jobs: rebinding("x"),
  fc: rebinding("es"),
  ...Object.fromEntries(
    ["type", "umask", "ulimit", "times", "help", "unalias", "disown", "bg", "fg", "caller"].map((name) => [
      name,
      inert,
    ]),
  ),
};
