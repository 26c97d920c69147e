import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { codeOf } from "../../audit/errors.js";
import { requireLog } from "../../audit/read.js";
import type { OnProgress } from "../../audit/segments.js";
import type { Comparison, Replay } from "./compare.js";

const TICK_MS = 50;
const MAX_OVERRUNS = 3;
const MAX_MEMORY_MIB = 1536;

export interface ReplayOptions {
  dir: string;
  onProgress?: OnProgress;
  /** For one decision, with the loading of its bundles. */
  timeLimitMs?: number;
}

export interface Job extends Pick<Comparison, "dir" | "overruns" | "last"> {
  /** Shared: the number of the decision whose policy is running, or 0. */
  turn: Uint32Array;
  /** Shared: the bytes read, and their total. */
  progress: Float64Array;
}

interface Overrun {
  number: number;
  cause: string;
}

/**
 * A stored module can loop, bring a memory of its own or print, so it runs in a thread that is watched from outside.
 * That costs a decision two writes to shared memory.
 */
async function attempt(job: Omit<Job, "turn" | "progress">, options: ReplayOptions): Promise<Replay | Overrun> {
  const { onProgress, timeLimitMs = 5000 } = options;
  const [turn, progress] = [new Uint32Array(new SharedArrayBuffer(4)), new Float64Array(new SharedArrayBuffer(16))];
  const ceiling = process.memoryUsage.rss() + MAX_MEMORY_MIB * 2 ** 20;
  const tooLarge = "needed too much memory";
  const worker = new Worker(createRequire(import.meta.url).resolve("#replay-thread"), {
    workerData: { ...job, turn, progress } satisfies Job,
    resourceLimits: { maxYoungGenerationSizeMb: 16 },
    execArgv: [],
    stdout: true,
  });
  worker.stdout.resume();
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      // Ticks are counted, not the clock read, so that a suspended process is not taken for a loop.
      let [watched, ticks] = [0, 0];
      timer = setInterval(() => {
        const [number, [bytes = 0, total = 0]] = [Atomics.load(turn, 0), progress];
        [watched, ticks] = [number, number === watched ? ticks + 1 : 0];
        if (total > 0) onProgress?.(bytes, total);
        if (number === 0) return;
        if (ticks * TICK_MS >= timeLimitMs) resolve({ number, cause: `ran for more than ${timeLimitMs / 1000} s` });
        if (process.memoryUsage.rss() > ceiling) resolve({ number, cause: tooLarge });
      }, TICK_MS);
      worker.once("message", resolve).once("error", (error) => {
        const number = Atomics.load(turn, 0);
        if (number > 0 && codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") resolve({ number, cause: tooLarge });
        else reject(error);
      });
    });
  } finally {
    clearInterval(timer);
    await worker.terminate();
  }
}

/** Decides every recorded decision again with the bundles in the folder, which are not trusted. It changes nothing. */
export async function replayLog(options: ReplayOptions): Promise<Replay> {
  const { dir } = options;
  requireLog(dir);
  const overruns = new Map<number, string>();
  for (let last: number | undefined; ; ) {
    const result = await attempt({ dir, overruns, last }, options);
    if ("ok" in result) return result;
    // The thread took its findings with it. The next starts over, and leaves this policy out from here on.
    overruns.set(result.number, result.cause);
    if (overruns.size >= MAX_OVERRUNS) last = result.number;
  }
}
