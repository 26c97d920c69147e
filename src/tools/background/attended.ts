import type { Exit } from "../../sandbox/run.js";
import type { Workbench } from "../../sandbox/sandbox.js";
import { openTerminal } from "../../sandbox/terminal/terminal.js";
import type { ToolContext, Tty } from "../tool.js";

/** Runs one command on a terminal that a person types to. Their keys are not judged. */
export async function runAttended(
  bench: Workbench,
  command: string,
  timeoutMs: number,
  tty: Tty,
  context: ToolContext,
): Promise<Exit> {
  const done = new AbortController();
  const size = (): { cols: number; rows: number } => ({ cols: tty.columns || 80, rows: tty.rows || 24 });
  const signal = AbortSignal.any([done.signal, context.signal]);
  const onScreen = (chunk: Buffer): Promise<unknown> | undefined => context.print(chunk);
  const terminal = openTerminal(bench.run, {
    ...size(),
    term: process.env.TERM ?? "xterm",
    signal,
    timeoutMs,
    onScreen,
  });
  const resize = (): void => terminal.resize(size());
  const type = (keys: Buffer): void => terminal.type(keys);
  const running = terminal.run(command, context.cwd);
  tty.on("resize", resize);
  context.stdin?.on("data", type).resume();
  try {
    const end = await running.catch(async (error) => {
      if (context.signal.aborted || (await terminal.closed).limit) return undefined;
      throw error;
    });
    done.abort();
    return { ...(await terminal.closed), ...end };
  } finally {
    tty.off("resize", resize);
    context.stdin?.off("data", type).pause();
  }
}
