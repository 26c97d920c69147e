// A terminal's shell never reads a command from the keyboard, so nothing that is typed ahead can run undecided. Each
// command comes over a socket and runs in a subshell. Only plain variables and the folder pass from one to the next:
// a function, an option or an IFS that stayed would give later commands a meaning that analysis does not see.

const NOT_CARRIED =
  /^(?:BASH.*|COMP.*|EPOCH.*|HIST.*|PS\d|IFS|HOME|PWD|OLDPWD|CDPATH|GLOBIGNORE|EXECIGNORE|SHELLOPTS|POSIXLY_CORRECT|REPLY|S?RANDOM|SECONDS|LINENO|LINES|COLUMNS|TMOUT|_|gvagent_name)$/;

/** What follows a command's output on the screen. */
export function endMark(token: string): string {
  return `\x1b]777;${token}\x07`;
}

export function driverScript(port: number, token: string): string {
  const loop = `(eval "$REPLY"); printf '\\0%s\\0\\0' $? >&3; printf %s '${endMark(token)}'`;
  return `trap : INT QUIT; exec 3<>/dev/tcp/127.0.0.1/${port}; echo ${token} >&3; while IFS= read -r -d '' -u 3; do ${loop}; done`;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export interface ShellState {
  cwd: string;
  /** Shell text that restores the variables. */
  variables: string;
}

export function commandScript(command: string, cwd: string, earlier: ShellState | undefined): string {
  const dump = `printf '%s\\0' "$(pwd -P)"; for gvagent_name in $(compgen -v); do printf '%s\\0' "\${!gvagent_name@a} $gvagent_name=\${!gvagent_name}"; done`;
  return [
    ...(earlier ? ["while read -r -t 0.002 -n 4096; do :; done", earlier.variables] : []),
    `cd -P ${quoted(cwd)} || exit 130`,
    `eval ${quoted(command)} 3>&-`,
    `{ set +eux -- $?; unset IFS; ${dump}; exit $1; } >&3 2>&-\0`,
  ].join("; ");
}

/** Reads what the driver wrote for one command, once that is whole. */
export function parseEnding(
  text: string,
  inherited: readonly string[],
): { code: number; state?: ShellState } | undefined {
  const [, dump, code] = /^(.*)\0(\d+)\0\0$/s.exec(text) ?? [];
  if (dump === undefined) return undefined;
  const [cwd, ...entries] = dump.split("\0");
  const plain = entries.flatMap((entry) => {
    const [, exported, name, value = ""] = /^(x?) ([A-Za-z_]\w*)=(.*)$/s.exec(entry) ?? [];
    return name && !NOT_CARRIED.test(name) ? [`${exported ? "export " : ""}${name}=${quoted(value)}`] : [];
  });
  const reset = inherited.filter((name) => /^[A-Za-z_]\w*$/.test(name) && !NOT_CARRIED.test(name));
  const variables = [`unset ${reset.join(" ")}`, ...plain].join("; ");
  return { code: Number(code), state: cwd ? { cwd, variables } : undefined };
}
