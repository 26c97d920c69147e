import type { Readable } from "node:stream";

const MAX_LENGTH = 2000;

/** Reads a stream that a command could flood, and returns a function that gives the end of it. */
export function lastWordsOf(stream: Readable): () => string {
  let said = "";
  stream.on("data", (chunk: Buffer) => {
    said = (said + chunk).slice(-MAX_LENGTH);
  });
  return () => said.trim();
}
