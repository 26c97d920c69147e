import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { type Report, type Request, WINDOW_BYTES } from "../frames.js";
import { sweep } from "./processes.js";
import { giveCommand, NO_FOLDER, type Shell } from "./shell.js";

const MAX_PATH = 4096;

export interface Call {
  /** Resolves when the shell exits, whatever it left running. `cwd` is null if the command never started. */
  ended: Promise<{ code: number; cwd: string | undefined | null }>;
  handle(message: Request, body: Buffer): void;
}

export function startCall(
  shell: Shell,
  request: Extract<Request, { type: "run" }>,
  report: (message: Report, body?: Buffer) => void,
): Call {
  const { child, control, outputs, tag } = shell;
  let unacknowledged = 0;
  let said = "";
  let swept: Promise<void> | undefined;

  for (const stream of [1, 2] as const) {
    outputs[stream - 1]?.listen((chunk) => {
      report({ type: "output", stream }, chunk);
      unacknowledged += chunk.length;
      return unacknowledged < WINDOW_BYTES;
    });
  }
  giveCommand(shell, request);
  if (!request.stdin) closeSync(shell.input);
  const input = request.stdin ? new Socket({ fd: shell.input, readable: false }).on("error", () => {}) : undefined;
  control.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(0, MAX_PATH + 1);
  });

  return {
    ended: new Promise((resolve) => {
      child.once("exit", async (code, signal) => {
        if (swept) await swept;
        for (const output of outputs) output.finish();
        setImmediate(() => [input?.destroy(), control.destroy()]);
        const cwd = said.slice(0, -1);
        resolve({
          code: signal ? 128 + constants.signals[signal] : (code ?? 0),
          cwd: cwd === NO_FOLDER ? null : cwd || undefined,
        });
      });
    }),
    handle(message, body) {
      if (message.type === "stop" && child.pid) swept ??= sweep(child.pid, tag);
      else if (message.type === "end-input") input?.end();
      else if (message.type === "input")
        input?.write(body, (error) => error || report({ type: "ack", bytes: body.length }));
      else if (message.type === "ack") {
        unacknowledged -= message.bytes;
        if (unacknowledged < WINDOW_BYTES) for (const output of outputs) output.resume();
      }
    },
  };
}
