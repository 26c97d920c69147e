import { createHash } from "node:crypto";
import type { RedactionStream, Redactor } from "../redaction/redactor.js";

/** A result keeps this much of the start of its output, and as much of the end. */
const KEPT_BYTES = 128 * 1024;
/** Redaction holds back what could be the start of a secret. A person who is typing must see it after this long. */
const ECHO_MS = 30;

export type OnOutput = (chunk: Buffer, stream: 1 | 2) => unknown;

/** One call's output on its way out: redacted first, so that no cut can split a secret. */
export interface Output {
  print(chunk: Buffer | string, stream?: 1 | 2): Promise<unknown> | undefined;
  end(): { text: string; sha256: string; bytes: number };
}

export function createOutput(redactor: Redactor, onOutput: OnOutput | undefined, isWatched: boolean): Output {
  const streams = new Map<1 | 2, RedactionStream>();
  const hash = createHash("sha256");
  const [head, tail]: [Buffer[], Buffer[]] = [[], []];
  let [bytes, tailBytes] = [0, 0];

  function keep(chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined {
    if (chunk.length === 0) return undefined;
    const room = Math.max(0, KEPT_BYTES - bytes);
    hash.update(chunk);
    bytes += chunk.length;
    if (room > 0) head.push(chunk.subarray(0, room));
    if (chunk.length > room) tailBytes += tail[tail.push(chunk.subarray(room)) - 1]?.length ?? 0;
    if (tailBytes > 4 * KEPT_BYTES) {
      let from = tail.length;
      for (tailBytes = 0; tailBytes < KEPT_BYTES; ) tailBytes += tail[--from]?.length ?? 0;
      tail.splice(0, from);
    }
    const taken = onOutput?.(chunk, stream);
    return taken instanceof Promise ? taken : undefined;
  }

  const pause = (): unknown => keep(streams.get(1)?.pause() ?? Buffer.alloc(0), 1)?.catch(() => {});
  const idle = isWatched ? setTimeout(pause, ECHO_MS) : undefined;

  return {
    print(chunk, stream = 1) {
      idle?.refresh();
      const redaction = streams.get(stream) ?? redactor.stream();
      streams.set(stream, redaction);
      return keep(redaction.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk), stream);
    },
    end() {
      clearTimeout(idle);
      for (const [stream, redaction] of streams) keep(redaction.end(), stream)?.catch(() => {});
      const omitted = bytes - 2 * KEPT_BYTES;
      const gap = omitted > 0 ? [Buffer.from(`\n[gvagent: output truncated, ${omitted} bytes left out]\n`)] : [];
      const text = Buffer.concat([...head, ...gap, Buffer.concat(tail).subarray(-KEPT_BYTES)]).toString();
      return { text, sha256: hash.digest("hex"), bytes };
    },
  };
}
