import type { Readable } from "node:stream";
import { type Report, WINDOW_BYTES } from "./frames.js";
import type { Link } from "./link.js";
import type { LimitName } from "./spec.js";

/** How long the runner has to end a call before the whole sandbox is ended. */
const STOP_GRACE_MS = 5000;

export interface RunOptions {
  command: string;
  cwd: string;
  timeoutMs?: number;
  /** Without it the command reads /dev/null. */
  stdin?: Readable;
  /** Gives stderr as stream 1 too, in the order of writing. */
  merge?: boolean;
  /** The command is held up while a promise that this returns is pending. */
  onOutput(chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined;
  /** Ends the command and all that it started. */
  signal?: AbortSignal;
}

export interface Exit {
  code: number;
  /** Where the shell was when the command came to its end. */
  cwd?: string;
  limit?: LimitName;
  /** Some process is still running in the sandbox. */
  strays: boolean;
}

/** Runs shell text in a bash of its own, and resolves when that exits. */
export async function runCommand(link: Link, options: RunOptions): Promise<Exit> {
  const { command, cwd, timeoutMs, stdin, merge = false, onOutput, signal } = options;
  signal?.throwIfAborted();
  let [received, waiting, sent] = [0, 0, 0];
  let timedOut = false;
  let grace: NodeJS.Timeout | undefined;

  function acknowledge(bytes: number): void {
    waiting -= bytes;
    received += bytes;
    if (received < WINDOW_BYTES / 4) return;
    send({ type: "ack", bytes: received });
    received = 0;
  }

  function onReport(message: Report, body: Buffer): void {
    if (message.type === "ack") {
      sent -= message.bytes;
      if (sent < WINDOW_BYTES) stdin?.resume();
    } else if (message.type === "output") {
      waiting += body.length;
      if (waiting > 8 * WINDOW_BYTES) throw new Error("it sent more output than was asked for");
      const taken = onOutput(body, message.stream);
      if (taken) taken.then(() => acknowledge(body.length), stop);
      else acknowledge(body.length);
    }
  }

  function stop(): void {
    send({ type: "stop" });
    grace ??= setTimeout(() => link.fail("the sandbox did not end a call when told to"), STOP_GRACE_MS);
  }

  function feed(chunk: Buffer | string): void {
    const bytes = Buffer.from(chunk);
    send({ type: "input" }, bytes);
    sent += bytes.length;
    if (sent >= WINDOW_BYTES) stdin?.pause();
  }

  const { send, last } = link.open({ type: "run", command, cwd, stdin: Boolean(stdin), merge }, "exit", { onReport });
  const endInput = (): void => send({ type: "end-input" });
  const expire = (): void => {
    timedOut = true;
    stop();
  };
  const deadline = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
  signal?.addEventListener("abort", stop);
  stdin?.on("data", feed).on("end", endInput).on("error", endInput).resume();
  if (stdin?.readableEnded) endInput();
  try {
    const { message } = await last;
    return {
      code: message.code,
      cwd: message.cwd,
      strays: message.strays !== false,
      limit: timedOut ? "time" : message.limit,
    };
  } catch (error) {
    if (timedOut) return { code: 137, limit: "time", strays: false };
    throw error;
  } finally {
    clearTimeout(deadline);
    clearTimeout(grace);
    signal?.removeEventListener("abort", stop);
    stdin?.off("data", feed).off("end", endInput).pause();
  }
}
