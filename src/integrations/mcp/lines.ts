import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, JSONRPCMessageSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js";

export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
export const TOO_LARGE = `the message is larger than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`;

const LINE_FEED = 10;
const EDGE_BYTES = 512;
const ID = String.raw`"id"\s*:\s*(-?[1-9]\d*|0|"[\w .:/-]*")\s*`;
const PLAIN_FIELD = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${PLAIN_FIELD},\s*)*${ID},`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}(?:,\s*${PLAIN_FIELD})*\}\s*$`);

/** A line that is not a message, as the error that answers it. */
export interface Fault {
  jsonrpc: "2.0";
  id: RequestId | null;
  error: { code: number; message: string };
}

function faultOf(id: unknown, code: number, message: string): Fault {
  return { jsonrpc: "2.0", id: typeof id === "string" || typeof id === "number" ? id : null, error: { code, message } };
}

/** The id is looked for at both ends, so that the sender's request fails instead of waiting. */
function oversized(head: Buffer, tail: Buffer): Fault {
  const id = (LEADING_ID.exec(head.toString()) ?? TRAILING_ID.exec(tail.toString()))?.[1];
  return faultOf(id && JSON.parse(id), ErrorCode.InvalidRequest, TOO_LARGE);
}

/** One JSON-RPC message a line. Unlike the SDK's stdio transports, it reports a bad line and reads on. */
export function lineTransport(input: Readable, output: Writable, onFault: (fault: Fault) => void): Transport {
  let pieces: Buffer[] = [];
  let size = 0;
  let head: Buffer | undefined;

  function deliver(text: string): void {
    let value: { id?: unknown } | null;
    try {
      value = JSON.parse(text);
    } catch {
      onFault(faultOf(null, ErrorCode.ParseError, "the line is not JSON"));
      return;
    }
    const { data } = JSONRPCMessageSchema.safeParse(value);
    if (data) transport.onmessage?.(data);
    else onFault(faultOf(value?.id, ErrorCode.InvalidRequest, "the line is not a JSON-RPC 2.0 message"));
  }

  function keep(piece: Buffer): void {
    pieces.push(piece);
    size += piece.length;
    if (size <= MAX_MESSAGE_BYTES) return;
    head ??= Buffer.concat(pieces, EDGE_BYTES);
    pieces = [Buffer.concat(pieces.slice(-EDGE_BYTES)).subarray(-EDGE_BYTES)];
  }

  function endLine(): void {
    const [line, start] = [Buffer.concat(pieces), head];
    [pieces, size, head] = [[], 0, undefined];
    const text = line.toString().trim();
    if (start) onFault(oversized(start, line));
    else if (text) deliver(text);
  }

  function read(chunk: Buffer): void {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, from)) {
      keep(chunk.subarray(from, end));
      endLine();
      from = end + 1;
    }
    if (from < chunk.length) keep(chunk.subarray(from));
  }

  const transport: Transport = {
    async start() {
      input.on("data", read).on("end", endLine);
    },
    async send(message) {
      output.write(`${JSON.stringify(message)}\n`);
    },
    async close() {
      input.off("data", read).off("end", endLine);
      transport.onclose?.();
    },
  };
  return transport;
}
