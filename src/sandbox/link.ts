import type { Instance } from "./backend.js";
import { frameReader, type Report, type Request, sendFrame } from "./frames.js";

const MAX_FRAME_BYTES = 9 * 1024 * 1024;
const LIMITS = [undefined, "memory", "processes", "file-size", "tmp"];

/** A failure that the runner reports for one request. The sandbox itself is well. */
export class RunnerError extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export interface Exchange<Last extends Report> {
  send(message: Request, body?: Uint8Array): void;
  last: Promise<{ message: Last; body: Buffer }>;
}

/** The gateway's end of the connection to a runner. */
export interface Link {
  /** Sends a request, which `lastType` answers. `onReport` gets what comes before that. */
  open<Type extends "exit" | "done">(
    request: Request,
    lastType: Type,
    options?: { body?: Uint8Array; onReport?: (message: Report, body: Buffer) => void },
  ): Exchange<Extract<Report, { type: Type }>>;
  isAlive(): boolean;
  /** Ends the sandbox, and fails every open request with this cause. */
  fail(cause: string): void;
}

function isOptional(value: unknown, type: "string" | "number"): boolean {
  return value === undefined || typeof value === type;
}

/** A command can take over the runner, so nothing that it says is taken on trust. */
function isWellFormed(message: Report): boolean {
  switch (message.type) {
    case "output":
      return message.stream === 1 || message.stream === 2;
    case "ack":
      return Number.isInteger(message.bytes);
    case "exit": {
      const { code, cwd = "/", limit } = message;
      return (
        code === (code & 255) && typeof cwd === "string" && /^\/[^\0]{0,4096}$/.test(cwd) && LIMITS.includes(limit)
      );
    }
    case "done":
      return isOptional(message.size, "number") && isOptional(message.version, "string");
    default:
      return message.type === "error" && typeof message.message === "string" && isOptional(message.code, "string");
  }
}

export function createLink(instance: Instance): Link {
  const open = new Map<number, { hear(message: Report, body: Buffer): void; reject(error: Error): void }>();
  let lastId = 0;
  let failure: Error | undefined;

  function fail(cause: string): void {
    failure ??= new Error(cause);
    instance.kill();
    for (const { reject } of open.values()) reject(failure);
    open.clear();
  }

  const read = frameReader<Report>(MAX_FRAME_BYTES, (id, message, body) => {
    if (!isWellFormed(message)) throw new Error("a frame is malformed");
    open.get(id)?.hear(message, body);
  });
  instance.output.on("data", (chunk: Buffer) => {
    try {
      if (!failure) read(chunk);
    } catch (error) {
      fail(`the sandbox's runner broke its protocol: ${(error as Error).message}`);
    }
  });
  instance.input.on("error", () => {});
  void instance.ended.then((said) => fail(`the sandbox ended${said ? `: ${said}` : ""}`));

  return {
    fail,
    isAlive: () => !failure,
    open(request, lastType, { body, onReport } = {}) {
      type Last = Extract<Report, { type: typeof lastType }>;
      const id = ++lastId;
      const send = (message: Request, bytes?: Uint8Array): void => {
        if (open.has(id)) sendFrame(instance.input, id, message, bytes);
      };
      const last = new Promise<{ message: Last; body: Buffer }>((resolve, reject) => {
        function hear(message: Report, bytes: Buffer): void {
          if (message.type === lastType || message.type === "error") open.delete(id);
          if (message.type === lastType) resolve({ message: message as Last, body: bytes });
          else if (message.type === "error") reject(new RunnerError(message.message, message.code));
          else onReport?.(message, bytes);
        }
        if (failure) reject(failure);
        else open.set(id, { hear, reject });
      });
      send(request, body);
      return { send, last };
    },
  };
}
