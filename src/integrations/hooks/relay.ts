import { statSync } from "node:fs";
import { connect } from "node:net";
import { dataPaths } from "../../config/settings.js";

const MAX_SOCKET_PATH = 100;
const GREETING_MS = 2000;
/** What differs from one call of a client to the next. */
const VOLATILE = /^(?:_|PWD|OLDPWD|SHLVL|TRACEPARENT|TRACESTATE|CLAUDE_EFFORT)$/;

/** FNV-1a of 64 bits. It only has to tell one user's own set-ups apart, and loading node:crypto would take longer. */
function nameOf(text: string): string {
  let value = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) value = BigInt.asUintN(64, (value ^ BigInt(byte)) * 0x100000001b3n);
  return String(value).padStart(20, "0");
}

/** How long a resident gateway waits for the next call. With 0 there is none. */
export function idleSeconds(): number {
  return Number(process.env.GVAGENT_HOOK_IDLE_S || 300);
}

/**
 * The socket of the resident gateway that would answer as this process would: the same installation, flags and
 * environment, which holds the secrets to redact.
 */
export function residentSocket(): string | undefined {
  const [node, program = "", ...args] = process.argv;
  const { ino, ctimeMs } = statSync(program);
  const variables = Object.entries(process.env).filter(([name]) => !VOLATILE.test(name));
  const key = nameOf(JSON.stringify([node, program, ino, ctimeMs, args, variables.sort()]));
  const path = `${dataPaths().cache}/hooks/${key}`;
  return idleSeconds() > 0 && Buffer.byteLength(path) <= MAX_SOCKET_PATH ? path : undefined;
}

/**
 * Has the resident gateway answer the event on stdin. Stdin is read only once the gateway has greeted, so when this
 * resolves with nothing the caller can still decide. After that, a failure rejects.
 */
export function relay(path: string): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    let received: string | undefined;
    const socket = connect(path).setEncoding("utf8");
    const timer = setTimeout(() => socket.destroy(), GREETING_MS);
    socket.on("data", (text: string) => {
      if (received === undefined) {
        clearTimeout(timer);
        socket.write(`${JSON.stringify(process.cwd())}\n`);
        process.stdin.pipe(socket);
      }
      received = received === undefined ? "" : received + text;
      if (received.endsWith("\n")) resolve(received);
    });
    socket.on("error", () => {});
    socket.on("close", () => {
      clearTimeout(timer);
      if (received === undefined) resolve(undefined);
      else reject(new Error("the resident gateway ended without an answer, or the call is larger than 64 MiB"));
    });
  });
}
