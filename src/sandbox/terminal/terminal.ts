import { PassThrough } from "node:stream";
import { frameReader, INSIDE, sendFrame } from "../frames.js";
import { RunnerError } from "../link.js";
import type { Exit, RunOptions } from "../run.js";
import type { TerminalReport, TerminalRequest, TerminalSize } from "./messages.js";

const MAX_FRAME_BYTES = 1024 * 1024;
const INTERRUPTED = 130;

export interface CommandEnd {
  code: number;
  /** Absent if the command ended the shell, or was interrupted. */
  cwd?: string;
  leftShell: boolean;
}

export interface Terminal {
  /** One at a time. Rejects if the terminal ends first. */
  run(command: string, cwd: string): Promise<CommandEnd>;
  /** Types to the command that is running. */
  type(keys: Buffer): void;
  resize(size: TerminalSize): void;
  /** Resolves when it has ended. `options.signal` ends it, with all that runs in it. */
  closed: Promise<Exit>;
}

export interface TerminalOptions extends TerminalSize, Pick<RunOptions, "signal" | "timeoutMs"> {
  /** The kind of terminal that shows the screen. */
  term: string;
  onScreen(chunk: Buffer): Promise<unknown> | undefined;
}

/** Starts a pseudo-terminal inside the sandbox, as one long command. */
export function openTerminal(run: (options: RunOptions) => Promise<Exit>, options: TerminalOptions): Terminal {
  const { cols, rows, term, onScreen, signal, timeoutMs } = options;
  const stdin = new PassThrough();
  const send = (message: TerminalRequest, body?: Buffer): void => sendFrame(stdin, 0, message, body);
  let [serial, errors] = [0, ""];
  let finish: ((end: CommandEnd) => void) | undefined;
  let shown: Promise<unknown> | undefined;

  const read = frameReader<TerminalReport>(MAX_FRAME_BYTES, (_id, message, body) => {
    if (message.type === "screen") shown = onScreen(body) ?? shown;
    else {
      const cwd = typeof message.cwd === "string" && /^\/[^\0]*$/.test(message.cwd) ? message.cwd : undefined;
      finish?.({ code: Number(message.code) & 255, cwd, leftShell: !cwd && message.code !== INTERRUPTED });
    }
  });
  function onOutput(chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined {
    shown = undefined;
    if (stream === 1) read(chunk);
    else errors = (errors + chunk).slice(0, 2000);
    return shown;
  }

  const kind = /^[\w.+-]+$/.test(term) ? term : "xterm";
  // The runner is the shell's parent, and its Node is the one that is surely there.
  const command = `TERM=${kind} exec /proc/$PPID/exe ${INSIDE}/terminal.cjs ${cols} ${rows}`;
  const closed = run({ command, cwd: "/", stdin, signal, timeoutMs, onOutput });
  const failed = closed.then(({ code }) => {
    const cause = /Cannot find module|native module/.test(errors)
      ? "node-pty is not installed, or was not built for the sandbox's system; it needs python3, make and g++ at install"
      : errors.trim() || `exit code ${code}`;
    throw new RunnerError(`the terminal ended: ${cause}`);
  });
  failed.catch(() => {});

  return {
    closed,
    run(text, cwd) {
      serial++;
      send({ type: "command", command: text, cwd });
      const ended = new Promise<CommandEnd>((resolve) => {
        finish = resolve;
      });
      return Promise.race([ended, failed]);
    },
    type: (keys) => send({ type: "keys", serial }, keys),
    resize: (size) => send({ type: "resize", cols: size.cols, rows: size.rows }),
  };
}
