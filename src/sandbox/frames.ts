import type { Writable } from "node:stream";
import type { LimitName, SandboxLimits } from "./spec.js";

/** Where a sandbox finds gvagent's own files. */
export const INSIDE = "/run/gvagent";
export const RUNNER_ARGUMENTS = ["--v8-pool-size=1", `${INSIDE}/runner.cjs`];
export const PROXY_PORT = 41380;
/** How many bytes of a stream may be on their way before the receiver has acknowledged them. */
export const WINDOW_BYTES = 1024 * 1024;

export interface RunnerSettings {
  environment: Record<string, string>;
  limits: SandboxLimits;
  cgroups: boolean;
  forwarded: number[];
}

export type Request =
  | ({ type: "start" } & RunnerSettings)
  | { type: "run"; command: string; cwd: string; stdin: boolean; merge: boolean }
  | { type: "input" | "end-input" | "stop" }
  | { type: "ack"; bytes: number }
  | { type: "call-back"; port: number; token: string }
  | { type: "read"; path: string; position: number; length: number }
  | { type: "write"; path: string; version?: string };

export type Report =
  | { type: "output"; stream: 1 | 2 }
  | { type: "ack"; bytes: number }
  | { type: "exit"; code: number; cwd?: string; limit?: LimitName; strays: boolean }
  | { type: "done"; size?: number; version?: string }
  | { type: "error"; message: string; code?: string };

const PREFIX_BYTES = 12;

/** A frame is three 32-bit numbers (the call, and the lengths of the next two), a JSON message and a body. */
export function sendFrame<Message extends { type: string }>(
  to: Writable,
  id: number,
  message: Message,
  body?: Uint8Array,
): void {
  const head = Buffer.from(" ".repeat(PREFIX_BYTES) + JSON.stringify(message));
  head.writeUInt32BE(id, 0);
  head.writeUInt32BE(head.length - PREFIX_BYTES, 4);
  head.writeUInt32BE(body?.length ?? 0, 8);
  to.cork();
  to.write(head);
  if (body?.length) to.write(body);
  to.uncork();
}

/** Returns a function to give the chunks to. It throws at a frame that is malformed or longer than `maxBytes`. */
export function frameReader<Message>(
  maxBytes: number,
  onFrame: (id: number, message: Message, body: Buffer) => void,
): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let have = 0;
  let need = PREFIX_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    have += chunk.length;
    if (have < need) return;
    let data = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (need = PREFIX_BYTES; data.length >= PREFIX_BYTES; need = PREFIX_BYTES) {
      const bodyStart = PREFIX_BYTES + data.readUInt32BE(4);
      need = bodyStart + data.readUInt32BE(8);
      if (need > maxBytes) throw new Error(`a frame of ${need} bytes is past the limit`);
      if (data.length < need) break;
      const message = JSON.parse(data.toString("utf8", PREFIX_BYTES, bodyStart));
      onFrame(data.readUInt32BE(0), message, data.subarray(bodyStart, need));
      data = data.subarray(need);
    }
    chunks = data.length > 0 ? [data] : [];
    have = data.length;
  };
}
