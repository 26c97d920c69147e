import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { lineTransport } from "./lines.js";
import type { Service } from "./service.js";

/** How long calls may go on after the end of the input. */
const GRACE_MS = 5000;

/** Serves one client. Resolves when its input ends, its output breaks or `stop` aborts. */
export async function serveStdio(
  service: Service,
  input: Readable,
  output: Writable,
  stop: AbortSignal,
): Promise<void> {
  const broken = new Promise((resolve) => output.on("error", resolve));
  const transport = lineTransport(input, output, (fault) => output.write(`${JSON.stringify(fault)}\n`));
  const { answered } = await service.serve(transport);

  async function drained(): Promise<void> {
    await finished(input, { writable: false }).catch(() => {});
    // The SDK hands over a request, and sends its answer, some promise steps later.
    await nextTurn();
    await Promise.race([answered(), delay(GRACE_MS, undefined, { ref: false })]);
    await nextTurn();
  }

  if (!stop.aborted) await Promise.race([drained(), broken, once(stop, "abort")]);
  input.destroy();
}
