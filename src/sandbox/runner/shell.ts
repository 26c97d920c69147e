import { type ChildProcess, spawn } from "node:child_process";
import { constants, openSync } from "node:fs";
import type { Duplex } from "node:stream";
import type { RunnerSettings } from "../frames.js";
import { type Outlet, openOutlet } from "./outlet.js";

const LENGTH_DIGITS = 8;

/** A bash that has started and waits for its one command. */
export interface Shell {
  child: ChildProcess;
  /** An rlimit that nothing enforces, and that every descendant inherits. */
  tag: number;
  control: Duplex;
  /** The descriptor that writes to the shell's stdin. */
  input: number;
  outputs: readonly [Outlet, Outlet];
}

/**
 * Node gives a child sockets, on which `> /dev/stderr` fails, so the shell makes real pipes and the runner opens them
 * through /proc. It is all one line, so that errors count the command's lines from 1.
 */
function script({ limits, cgroups }: RunnerSettings, tag: number): string {
  const soloLimits = `ulimit -u ${limits.processes} -d ${Math.floor(limits.memoryBytes / 1024)}`;
  return [
    `{ ulimit -x ${tag}; ulimit -c 0; ulimit -f ${Math.ceil(limits.fileBytes / 1024)}; ${cgroups ? ":" : soloLimits}`,
    "echo 1000 >/proc/self/oom_score_adj; }",
    "exec 4< <(:) 5< <(:) 6< <(:); wait; exec 5>/dev/fd/5 6>/dev/fd/6; echo >&3",
    // Bash reads a length at once, but up to a delimiter only a byte at a time.
    `read -r -N ${LENGTH_DIGITS} -u 3 && read -r -N "$((10#$REPLY))" -u 3 || exit`,
    // The first record sets up the call, and gives the length of the command.
    'eval "$REPLY"; unset REPLY OLDPWD; exec 4<&- 5<&- 6<&-; SECONDS=0',
    '[[ $1 ]] && { hash "$1" 2>&-; [[ ${BASH_CMDS[$1]} ]]; } && eval "exec $BASH_EXECUTION_STRING 3>&-"; set --',
    'eval "$BASH_EXECUTION_STRING" 3>&-',
    '{ \\builtin set +eux -- "$?"; \\builtin trap - DEBUG ERR; \\builtin pwd -P >&3; \\builtin exit "$1"; } 2>&-',
  ].join("; ");
}

export function startShell(settings: RunnerSettings, tag: number): Promise<Shell> {
  return new Promise((resolve, reject) => {
    const child = spawn("bash", ["--noprofile", "--norc", "-c", script(settings, tag)], {
      cwd: "/",
      env: settings.environment,
      stdio: ["ignore", "ignore", "ignore", "pipe"],
      detached: true,
    });
    child.once("error", reject).once("exit", () => reject(new Error("bash ended before it was given a command")));
    const control = child.stdio?.[3] as Duplex | undefined;
    control?.on("error", reject).once("data", () => {
      const open = (fd: number, mode: number): number =>
        openSync(`/proc/${child.pid}/fd/${fd}`, mode | constants.O_NONBLOCK);
      try {
        const outputs = [openOutlet(open(5, constants.O_RDONLY)), openOutlet(open(6, constants.O_RDONLY))] as const;
        resolve({ child, tag, control, input: open(4, constants.O_WRONLY), outputs });
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** What the shell writes to its control socket if the call's folder is gone. */
export const NO_FOLDER = "-";

/** One program with plain words. The shell becomes that program, as `bash -c` does, which saves a process. */
const PLAIN_COMMAND = /^(?!time\b|coproc\b)([A-Za-z][\w.+-]*)(?: [\w./=:,@%+*-]{1,256}){0,64}$/;

function hexEscape(byte: string): string {
  return `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

export function giveCommand(
  shell: Shell,
  call: { command: string; cwd: string; stdin: boolean; merge: boolean },
): void {
  const bytes = Buffer.byteLength(call.command);
  // It is ASCII, so its length is the same in any locale.
  const setup = [
    `cd -P $'${Buffer.from(call.cwd)
      .toString("latin1")
      .replace(/[^\w/.-]/g, hexEscape)}' || { echo ${NO_FOLDER} >&3; exit; }`,
    `${bytes === call.command.length ? "" : "LC_ALL=C "}read -r -N ${bytes} -u 3 BASH_EXECUTION_STRING || exit`,
    `exec ${call.stdin ? "<&4" : ""} >&5 2>&${call.merge ? 5 : 6}`,
    `set -- ${PLAIN_COMMAND.exec(call.command)?.[1] ?? ""}`,
  ].join("\n");
  shell.control.write(String(setup.length).padStart(LENGTH_DIGITS, "0") + setup + call.command);
}
