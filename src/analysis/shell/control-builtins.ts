import { joinFields, knownStart } from "../field.js";
import { runScriptFile } from "../programs/shells.js";
import { type Builtin, builtinOptions, hasOnly } from "./builtin.js";
import { runText, tryText } from "./parse.js";
import { reportRereading } from "./parser-gaps.js";
import { union } from "./possibilities.js";
import { echoOutput, printfOutput } from "./print.js";
import { afterwards, either, type Outcome, sharedStdin, subshell } from "./scope.js";
import { forgetVariables } from "./state.js";
import { trap } from "./traps.js";
import { fill } from "./variable-builtins.js";

const KEYWORDS = /^(?:if|then|elif|else|fi|case|esac|for|select|while|until|do|done|in|function|time|coproc)$/;
const NEVER_RETURNS: Outcome = { ok: [], failed: [] };

const jump: Builtin = ({ name, args, state, scope }) => {
  if (!scope.loops) return either(state, "");
  for (const loop of args.length === 0 ? scope.loops.slice(-1) : scope.loops) {
    // A count that is not valid ends the loop.
    if (name === "break" || args.length > 0) loop.breaks.push(state);
    if (name === "continue") loop.continues.push(state);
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
  const frame = { returns: [], stack: scope.frame?.stack ?? [] };
  const outcome = runScriptFile(file, rest.length > 0 ? { ...state, args: rest } : state, { ...scope, frame });
  if (!outcome) return either(forgetVariables(state));
  const states = union(afterwards(outcome), frame.returns).map((each) =>
    rest.length > 0 ? { ...each, args: each.args === rest ? state.args : undefined } : each,
  );
  return { ok: states, failed: states };
};

/** An alias stands for its text followed by any arguments. */
const alias: Builtin = ({ args, state, scope }) => {
  for (const arg of args) {
    const [, name, body] = /^([^=]+)=(.*)/s.exec(knownStart(arg)) ?? [];
    const code = { text: `${body} "$@"`, span: arg.span };
    if (name && !arg.unknown) tryText(code, { ...state, args: undefined }, subshell(scope));
    // Only the names of commands are watched for a later use.
    if (name && /^[\w.-]+$/.test(name) && !KEYWORDS.test(name)) scope.analysis.aliases.add(name);
    else if (name || arg.unknown) reportRereading(arg, scope);
  }
  return either(state);
};

const printf: Builtin = (call) => {
  const { letters, operands } = builtinOptions(call.args, "v");
  if (!hasOnly(letters, "v")) return either(call.state);
  const [format] = operands;
  // An unknown first word could be `-v`, and `%n` assigns too.
  if (format && operands.length > 1 && /^(?:-|$)/.test(knownStart(format)) && format.unknown) {
    return either(forgetVariables(call.state));
  }
  if (format && /%[-+ #\d.*]{0,16}n/.test(format.text)) return either(fill(operands.slice(1), call));
  const output = printfOutput(operands);
  call.scope.analysis.spend((output?.length ?? 0) / 64);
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
  echo: ({ args, state, scope }) =>
    either(state, scope.posix && args[0]?.text[0] === "-" ? undefined : echoOutput(args)),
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
  fc: ({ args, state, scope }) => {
    const origin = { span: args[0]?.span, command: scope.parent };
    scope.analysis.collector.unknown("program", "fc", "it runs commands from the history", origin);
    return either(state);
  },
  ...Object.fromEntries(
    ["type", "umask", "ulimit", "times", "help", "unalias", "disown", "bg", "fg", "caller"].map((name) => [
      name,
      inert,
    ]),
  ),
};
