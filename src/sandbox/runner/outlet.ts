import { readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";

const READ_BYTES = 64 * 1024;
/** The most that a pipe can be made to hold. */
const PIPE_BYTES = 1024 * 1024;

/** The runner's end of a shell's stdout or stderr. It closes when the last process that can write has gone. */
export interface Outlet {
  /** `take` returns false to stop the reading until `resume`. Until this is called, what comes is dropped. */
  listen(take: (chunk: Buffer) => boolean): void;
  resume(): void;
  /** Gives what the pipe holds now. What comes later is read and dropped, so that a server left running goes on. */
  finish(): void;
}

export function openOutlet(fd: number): Outlet {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  let take: ((chunk: Buffer) => boolean) | undefined;
  const callback = (length: number): boolean => take?.(Buffer.from(buffer.subarray(0, length))) ?? true;
  const options = { fd, writable: false, onread: { buffer, callback } };
  const socket = new Socket(options as SocketConstructorOpts).on("error", () => {}).resume();

  function drain(): void {
    try {
      for (let left = PIPE_BYTES, length = READ_BYTES; left > 0 && length === READ_BYTES; left -= length) {
        length = readSync(fd, buffer);
        if (length > 0) callback(length);
      }
    } catch {
      // It is empty, and some process still holds it.
    }
  }

  return {
    listen(listener) {
      take = listener;
    },
    resume: () => void socket.resume(),
    finish() {
      if (!socket.destroyed) drain();
      take = undefined;
      socket.resume();
    },
  };
}
