import { type IpcSocketConnectOpts, Socket, type SocketConstructorOpts, type TcpSocketConnectOpts } from "node:net";

const FIRST_BUFFER = 16 * 1024;
const LARGEST_BUFFER = 512 * 1024;
const HALF_CLOSED_IDLE_MS = 300_000;

/**
 * Reads into one reused buffer, which grows only for a sender that fills it. Node offers that for outgoing sockets
 * alone. Until `divert` it is an ordinary stream.
 */
export class DialedSocket extends Socket {
  #consume = (chunk: Buffer): boolean => this.push(Buffer.from(chunk));

  constructor() {
    let buffer = Buffer.allocUnsafeSlow(FIRST_BUFFER);
    const onread = {
      buffer: () => buffer,
      callback: (length: number): boolean => {
        const chunk = buffer.subarray(0, length);
        if (length === buffer.length && length < LARGEST_BUFFER) buffer = Buffer.allocUnsafeSlow(length * 2);
        return this.#consume(chunk);
      },
    };
    super({ allowHalfOpen: true, onread } as SocketConstructorOpts);
  }

  /** Writes the next `limit` bytes that arrive straight to `sink`, then calls `done` and closes. */
  divert(sink: Socket, limit = Number.POSITIVE_INFINITY, done?: () => void): void {
    let left = limit;
    this.#consume = (chunk) => {
      let waiting = false;
      sink.write(chunk.length > left ? chunk.subarray(0, left) : chunk, (error) => {
        if (waiting && !error) this.resume();
      });
      left -= chunk.length;
      if (left <= 0) {
        done?.();
        this.destroy();
      }
      // The next read overwrites `chunk`, so reading stops until the kernel has taken all of it.
      waiting = sink.writableLength > 0 || !sink.writable;
      return !waiting;
    };
    this.resume();
  }
}

function forward(from: DialedSocket, to: Socket): void {
  while (from.readableLength > 0) to.write(from.read());
  if (from.readableEnded) to.end();
  else from.once("end", () => to.end()).divert(to);
}

/** Starts a connection that `splice` can read from without allocating. */
export function dial(options: TcpSocketConnectOpts | IpcSocketConnectOpts): Socket {
  return new DialedSocket().connect(options);
}

function carry(from: Socket, to: Socket): Promise<void> {
  from.allowHalfOpen = true;
  from.setNoDelay(true);
  // An error closes the socket, and the other side learns of it by being closed too.
  from.on("error", () => {});
  if (from instanceof DialedSocket) forward(from, to);
  else from.pipe(to);

  // A peer that has gone cannot be told from one that has only finished sending.
  const expire = () => to.setTimeout(HALF_CLOSED_IDLE_MS, () => to.destroy());
  if (from.readableEnded) expire();
  else from.once("end", expire);

  return new Promise((resolve) => {
    const closed = () => {
      if (!from.readableEnded) expire();
      to.destroySoon();
      resolve();
    };
    if (from.closed) closed();
    else from.once("close", closed);
  });
}

/** Joins two sockets, with back-pressure and half-close. Resolves when both have closed, and never rejects. */
export async function splice(client: Socket, server: Socket): Promise<void> {
  await Promise.all([carry(client, server), carry(server, client)]);
}
