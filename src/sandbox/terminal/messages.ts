export interface TerminalSize {
  cols: number;
  rows: number;
}

export type TerminalRequest =
  | { type: "command"; command: string; cwd: string }
  /** For the command of this number, counted from 1, and dropped if that has ended. */
  | { type: "keys"; serial: number }
  | ({ type: "resize" } & TerminalSize);

export type TerminalReport =
  | { type: "screen" }
  /** Without `cwd` the command left the shell, as `exit` does. */
  | { type: "ended"; code: number; cwd?: string };
