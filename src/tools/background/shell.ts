import { analyzeCommand, type Surroundings } from "../../analysis/analyze.js";
import { type Facts, noFacts } from "../../analysis/facts.js";
import { isUnfinished } from "../../analysis/unfinished.js";
import type { Terminal } from "../../sandbox/terminal/terminal.js";

/** A terminal as the gateway knows it. */
export interface Shell {
  terminal: Terminal;
  cwd: string;
  /** Typed to a shell, and not yet a whole command. */
  held: string;
  /** `isShell` is set if the command is itself a shell that reads the keyboard. */
  running?: { command: string; isShell: boolean; ended: Promise<unknown> };
}

/** What typing some text to a terminal would do, and the state of the terminal for which that holds. */
export interface Typing extends Pick<Shell, "held" | "running"> {
  facts: Facts;
  /** A whole command, to be decided like any other. */
  command?: string;
  /** Goes to the running program. */
  keys?: string;
  /** What is held afterwards. */
  rest: string;
}

/** Ctrl-C, Ctrl-D, Ctrl-Z and Ctrl-\ add nothing to a line. */
const SIGNAL_KEYS = ["\x03", "\x04", "\x1a", "\x1c"];
const EDITING_KEY = /(?![\n\t])\p{Cc}/u;

function unknown(kind: "code" | "syntax", text: string, reason: string): Facts {
  return { ...noFacts(), unknown: [{ kind, text, reason }] };
}

export function readsKeyboardAsCommands({ commands, unknown: unknowns }: Facts): boolean {
  return unknowns.some(({ kind, text, command = -1 }) => kind === "program" && text === "" && commands[command]?.shell);
}

export function planTyping({ cwd, held, running }: Shell, text: string, where: Surroundings): Typing {
  const plan = { held, running, facts: noFacts(), rest: "" };
  if (text === "\x04" && !running) return { ...plan, command: "exit" };
  if (SIGNAL_KEYS.includes(text)) return { ...plan, keys: text };
  if (running && !running.isShell)
    return { ...plan, keys: text, facts: unknown("code", "input", "it is typed to a program that is running") };

  const typed = held + text.replace(/\r\n?/g, "\n");
  // A shell's line editor acts on these, so the line that ran would not be the line that was decided.
  if (EDITING_KEY.test(typed) || (running && /[\t!]/.test(typed)))
    return {
      ...plan,
      facts: unknown("syntax", "", "it holds a key that edits the line; send Ctrl-C and type it anew"),
    };
  const lines = typed.slice(0, typed.lastIndexOf("\n") + 1);
  if (lines === "" || isUnfinished(lines)) return { ...plan, rest: typed };
  const facts = analyzeCommand(lines, { ...where, cwd });
  return { ...plan, facts, command: lines.trimEnd(), keys: running && lines, rest: typed.slice(lines.length) };
}
