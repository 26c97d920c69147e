// The thread in which `replayLog` runs someone else's wasm.
import { parentPort, workerData } from "node:worker_threads";
import { compareLog } from "./compare.js";
import type { Job } from "./replay.js";

const { turn, progress, ...job }: Job = workerData;

parentPort?.postMessage(
  await compareLog({
    ...job,
    onTurn: (number) => Atomics.store(turn, 0, number),
    onProgress(bytes, total) {
      progress[0] = bytes;
      progress[1] = total;
    },
  }),
);
