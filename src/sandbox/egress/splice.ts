import { type IpcSocketConnectOpts, Socket, type SocketConstructorOpts, type TcpSocketConnectOpts } from "node:net";

const FIRST_BUFFER = 16 * 1024;
const LARGEST_BUFFER = 512 * 1024;
const HALF_CLOSED_IDLE_MS = 300_000;

/**
 * Reads into one reused buffer, which grows only for a sender that fills it. Node offers that for outgoing sockets
 * alone. Until `forwardTo` it is an ordinary stream.
 */
class DialedSocket extends Socket {
  #sink: Socket | undefined;

  constructor() {
    let buffer = Buffer.allocUnsafeSlow(FIRST_BUFFER);
    const onread = {
      buffer: () => buffer,
      callback: (length: number): boolean => {
        const chunk = buffer.subarray(0, length);
        if (length === buffer.length && length < LARGEST_BUFFER) buffer = Buffer.allocUnsafeSlow(length * 2);
        return this.#sink ? this.#forward(chunk, this.#sink) : this.push(Buffer.from(chunk));
      },
    };
    super({ allowHalfOpen: true, onread } as SocketConstructorOpts);
  }

  /** The next read overwrites `chunk`, so reading stops until the kernel has taken all of it. */
  #forward(chunk: Buffer, sink: Socket): boolean {
    let waiting = false;
    sink.write(chunk, (error) => {
      if (waiting && !error) this.resume();
    });
    waiting = sink.writableLength > 0 || !sink.writable;
    return !waiting;
  }

  forwardTo(sink: Socket): void {
    while (this.readableLength > 0) sink.write(this.read());
    this.#sink = sink;
    if (this.readableEnded) sink.end();
    else this.once("end", () => sink.end()).resume();
  }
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
  if (from instanceof DialedSocket) from.forwardTo(to);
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
