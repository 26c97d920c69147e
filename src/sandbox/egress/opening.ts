import type { Socket } from "node:net";

export const MAX_HEAD_BYTES = 64 * 1024;

const FAREWELL_MS = 2000;

/** Gives nothing while it needs more bytes; else its result, and how many bytes that uses up. */
export type Parser<T> = (bytes: Buffer) => { value: T; used: number } | undefined;

export const peekByte: Parser<number> = (bytes) => ({ value: bytes.readUInt8(0), used: 0 });

/** Reads the start of a stream. The socket is left paused, with every unused byte put back. */
export function readOpening<T>(socket: Socket, parse: Parser<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);

    const stop = (used: number) => {
      socket.pause().off("data", onData).off("end", onEnd).off("close", onEnd);
      signal?.removeEventListener("abort", onEnd);
      if (used < bytes.length && socket.readable) socket.unshift(bytes.subarray(used));
    };
    const onEnd = () => {
      stop(0);
      reject(socket.errored ?? new Error("the connection closed early"));
    };
    const onData = (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      try {
        const parsed = parse(bytes);
        if (!parsed && bytes.length > MAX_HEAD_BYTES) throw new Error(`the head is over ${MAX_HEAD_BYTES} bytes`);
        if (!parsed) return;
        stop(parsed.used);
        resolve(parsed.value);
      } catch (error) {
        stop(bytes.length);
        reject(error);
      }
    };

    if (!socket.readable) return onEnd();
    signal?.addEventListener("abort", onEnd);
    socket.on("data", onData).on("end", onEnd).on("close", onEnd).resume();
  });
}

/** Destroys the socket unless `work`, which must end with the socket, settles in time. */
export async function within<T>(ms: number, socket: Socket, work: Promise<T>): Promise<T> {
  const timer = setTimeout(() => socket.destroy(new Error(`no answer within ${ms / 1000} s`)), ms);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}

export function whenClosed(socket: Socket): Promise<void> {
  return new Promise((resolve) => (socket.closed ? resolve() : socket.once("close", () => resolve())));
}

/** Sends last words. Input is drained for a moment, because closing over unread bytes resets the connection. */
export function sendOff(socket: Socket, words: string | Buffer): Promise<void> {
  socket.end(words).resume();
  return within(FAREWELL_MS, socket, whenClosed(socket));
}
