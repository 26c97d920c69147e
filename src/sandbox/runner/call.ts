import { closeSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { constants } from "node:os";
import { type Report, type Request, WINDOW_BYTES } from "../frames.js";
import { sweep } from "./processes.js";
import { giveCommand, NO_FOLDER, type Shell } from "./shell.js";

const PIPE_BYTES = 64 * 1024;
const MAX_PATH = 4096;

export interface Call {
  /** Resolves when the shell exits, whatever it left running. `cwd` is null if the command never started. */
  ended: Promise<{ code: number; cwd: string | undefined | null }>;
  handle(message: Request, body: Buffer): void;
}

/** What a pipe holds now, and no more: a process left behind may go on filling it. */
function drain(fd: number, send: (chunk: Buffer) => void): void {
  const buffer = Buffer.allocUnsafe(16 * PIPE_BYTES);
  try {
    const length = readSync(fd, buffer);
    if (length > 0) send(buffer.subarray(0, length));
  } catch {
    // It is empty.
  }
}

export function startCall(
  shell: Shell,
  request: Extract<Request, { type: "run" }>,
  report: (message: Report, body?: Buffer) => void,
): Call {
  const { child, control, pipes, tag } = shell;
  giveCommand(shell, request);
  let unacknowledged = 0;
  let exited = false;
  let said = "";

  const outputs = (request.merge ? ([1] as const) : ([1, 2] as const)).map((stream) => {
    const send = (chunk: Buffer): void => report({ type: "output", stream }, chunk);
    const buffer = Buffer.allocUnsafe(PIPE_BYTES);
    // What is written after the exit is read and dropped, so that a server left running is not stopped by it.
    const callback = (length: number): boolean => {
      if (!exited) send(Buffer.from(buffer.subarray(0, length)));
      unacknowledged += length;
      return exited || unacknowledged < WINDOW_BYTES;
    };
    const options = { fd: pipes[stream], writable: false, onread: { buffer, callback } };
    const socket = new Socket(options as SocketConstructorOpts).on("error", () => {}).resume();
    return { socket, flush: () => socket.destroyed || drain(pipes[stream], send) };
  });
  if (request.merge) closeSync(pipes[2]);
  if (!request.stdin) closeSync(pipes[0]);
  const input = request.stdin ? new Socket({ fd: pipes[0], readable: false }).on("error", () => {}) : undefined;
  control.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(0, MAX_PATH + 1);
  });

  return {
    ended: new Promise((resolve) => {
      child.once("exit", (code, signal) => {
        for (const { flush } of outputs) flush();
        exited = true;
        for (const { socket } of outputs) socket.resume();
        input?.destroy();
        control.destroy();
        const cwd = said.slice(0, -1);
        resolve({
          code: signal ? 128 + constants.signals[signal] : (code ?? 0),
          cwd: cwd === NO_FOLDER ? null : cwd || undefined,
        });
      });
    }),
    handle(message, body) {
      if (message.type === "stop" && child.pid) sweep(child.pid, tag);
      else if (message.type === "end-input") input?.end();
      else if (message.type === "input")
        input?.write(body, (error) => error || report({ type: "ack", bytes: body.length }));
      else if (message.type === "ack") {
        unacknowledged -= message.bytes;
        if (unacknowledged < WINDOW_BYTES) for (const { socket } of outputs) socket.resume();
      }
    },
  };
}
