import { once } from "node:events";
import { fstatSync } from "node:fs";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isatty } from "node:tty";
import type { CallResult } from "../gateway/perform.js";
import type { Session } from "../gateway/session.js";
import { terminalText } from "./decision-text.js";
import { EXIT } from "./exit-codes.js";
import { commandOf, withSession } from "./open-session.js";
import type { GatewayFlags } from "./options.js";
import { terminalPrompt } from "./prompt.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface ExecFlags extends GatewayFlags {
  command?: string;
  timeout?: number;
  tty?: boolean;
  publish?: number[];
}

/** /dev/null stays /dev/null, since programs such as ripgrep search a pipe in place of the folder. */
function standardInput(): Readable | undefined {
  return fstatSync(0).isCharacterDevice() && !isatty(0) ? undefined : process.stdin;
}

function holdKeyboard(): () => void {
  if (!isatty(0)) return () => {};
  const { readableFlowing, isRaw } = process.stdin;
  process.stdin.pause().setRawMode(false);
  return () => {
    process.stdin.setRawMode(isRaw);
    if (readableFlowing) process.stdin.resume();
  };
}

async function withRawKeys<T>(tty: unknown, work: () => Promise<T>): Promise<T> {
  if (!tty || !isatty(0)) return work();
  process.stdin.setRawMode(true);
  return work().finally(() => process.stdin.setRawMode(false));
}

function say(lines: readonly string[]): void {
  process.stderr.write(terminalText(lines));
}

/** Resolves with the result of the first port that could not be published. */
async function publish(session: Session, ports: readonly number[]): Promise<CallResult | undefined> {
  for (const port of ports) {
    const result = await session.call({ tool: "Publish", input: { port } });
    if (result.isError) return result;
    say([`gvagent: ${result.output}`]);
  }
  return undefined;
}

function print(chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined {
  const to = stream === 1 ? process.stdout : process.stderr;
  if (to.write(chunk) || to.destroyed) return undefined;
  to.setMaxListeners(0);
  return once(to, "drain");
}

function codeOf({ status, exitCode }: CallResult): number {
  return status === "refused" ? EXIT.refused : (exitCode ?? EXIT.internal);
}

export async function exec(argv: string[], flags: ExecFlags): Promise<void> {
  const input = { command: commandOf(flags.command, argv), timeout: flags.timeout };
  const stop = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => stop.abort(signal));
  process.stdout.on("error", () => stop.abort("SIGPIPE"));
  let opened = false;

  try {
    await withSession(flags, { onAsk: terminalPrompt(holdKeyboard) }, async (session) => {
      opened = true;
      // The sandbox starts while the call is decided and recorded. If it cannot, the call says so.
      session.start().catch(() => {});
      await nextTurn();
      const tty = flags.tty ? process.stdout : undefined;
      const options = { stdin: standardInput(), tty, signal: stop.signal, onOutput: flags.json ? undefined : print };
      const unpublished = await publish(session, flags.publish ?? []);
      const result = unpublished ?? (await withRawKeys(tty, () => session.call({ tool: "Bash", input }, options)));
      result.notes.push(...(await session.close()));
      const signal: NodeJS.Signals | undefined = stop.signal.reason;
      process.exitCode = signal ? 128 + constants.signals[signal] : codeOf(result);
      if (flags.json) process.stdout.write(`${JSON.stringify(result)}\n`);
      else if (result.status !== "ran" && result.notes.length === 0) say(`gvagent: ${result.output}`.split("\n"));
      else if (signal !== "SIGPIPE") say(result.notes.map((note) => `gvagent: ${note}`));
    });
  } catch (error) {
    if (!opened) throw error;
    say([`gvagent: ${(error as Error).message}`]);
    process.exitCode = EXIT.internal;
  }
  if (standardInput()) process.stdin.destroy();
}
