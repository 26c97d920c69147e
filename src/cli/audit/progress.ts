import type { OnProgress } from "../../audit/segments.js";

const WIDTH = 30;
const QUIET_BELOW_BYTES = 8 * 2 ** 20;
const CLEAR_LINE = "\r\x1b[K";

/** Runs `work` with a progress bar on standard error, if that is a terminal and there is enough to read. */
export async function withProgress<T>(work: (onProgress: OnProgress) => T | Promise<T>): Promise<T> {
  let shown: number | undefined;
  try {
    return await work((bytes, total) => {
      const percent = Math.floor((100 * bytes) / total);
      if (total < QUIET_BELOW_BYTES || percent === shown || !process.stderr.isTTY) return;
      shown = percent;
      const bar = "#".repeat(Math.floor((WIDTH * percent) / 100)).padEnd(WIDTH, "-");
      process.stderr.write(`${CLEAR_LINE}[${bar}] ${percent}% of ${Math.round(total / 1e6)} MB`);
    });
  } finally {
    if (shown !== undefined) process.stderr.write(CLEAR_LINE);
  }
}
