import type { Span } from "../facts.js";
import { type Field, unknownField } from "../field.js";
import { runText } from "../shell/parse.js";
import { type Scope, subshell } from "../shell/scope.js";
import { SHELL_DEFAULTS, type State } from "../shell/state.js";
import { contactHost } from "./hosts.js";

const HOLDS_COMMAND =
  /^(?:GIT_(?:SSH|SSH_COMMAND|EDITOR|SEQUENCE_EDITOR|PAGER|ASKPASS|EXTERNAL_DIFF|PROXY_COMMAND)|(?:MAN|GH_)?PAGER|(?:GH_|KUBE_|SUDO_)?EDITOR|VISUAL|(?:SSH|SUDO)_ASKPASS|RSYNC_RSH|PROMPT_COMMAND)$/;

const LOADS_CODE =
  /^(?:PATH|LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|BASH_ENV|BASH_FUNC_.*|BASH_(?:CMDS|ALIASES)|SHELLOPTS|BASHOPTS|GIT_(?:EXEC_PATH|TEMPLATE_DIR|CONFIG(?:_GLOBAL|_SYSTEM|_COUNT|_PARAMETERS)?)|GCONV_PATH|LESSOPEN|TAR_OPTIONS|npm_config_script_shell)$/i;

const NAMES_HOST = /^(?:(?:https?|ftp|all)_proxy|(?:HTTPS?|FTP|ALL)_PROXY)$/;
const PROXY_PORT = 1080;

/** What a newly started shell knows: the exported part of its parent's state. */
export function childState(state: State, args: readonly Field[] | undefined): State {
  const inherited = [...state.variables].filter(
    ([name, each]) => each.exported || name === "HOME" || name === "CDPATH",
  );
  const variables = inherited.map(([name, each]) => [name, { ...each, special: false }] as const);
  return {
    cwd: state.cwd,
    variables: new Map([...variables, ...SHELL_DEFAULTS]),
    functions: new Map([...state.functions].filter(([, each]) => each.exported)),
    args,
    folders: [],
    options: new Set(),
  };
}

/** Judges shell code that a program hands to a new shell. */
export function runInChildShell(code: Field, state: State, scope: Scope, args?: readonly Field[]): string | undefined {
  return runText(code, childState(state, args), subshell(scope, { frame: undefined })).output;
}

/** Some variables name a command that programs run or a proxy that they use, or make them load other code. */
export function judgeVariable(name: string, value: Field | undefined, span: Span, state: State, scope: Scope): void {
  if (HOLDS_COMMAND.test(name)) {
    const code = value ? { ...value, span } : unknownField(`$${name}`, span);
    runInChildShell(code, state, { ...scope, stdin: { from: [] }, writers: new Set() });
  } else if (NAMES_HOST.test(name)) {
    const by = { analysis: scope.analysis, cwd: state.cwd, command: scope.parent };
    if (value?.text !== "") contactHost(value ? { ...value, span } : unknownField(`$${name}`, span), PROXY_PORT, by);
  } else if (
    (LOADS_CODE.test(name) && (name === name.toUpperCase() || /^(?:npm|BASH)_/.test(name))) ||
    (/^PS[0-4]$/.test(name) && (!value || /\$\(|`/.test(value.text)))
  ) {
    if (value?.text === "/dev/null") return;
    scope.analysis.collector.unknown("code", name, `${name} changes what code runs`, { span });
  }
}
