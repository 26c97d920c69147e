import { getSystemErrorMap } from "node:util";
import { RunnerError } from "../sandbox/link.js";
import type { Workbench } from "../sandbox/sandbox.js";
import type { ToolContext } from "./tool.js";

const CHUNK_BYTES = 4 * 2 ** 20;
const MAX_EDITED_BYTES = 256 * 2 ** 20;
const PLACEHOLDER = /\[REDACTED:[\w.-]+\]/g;
const BOM = "\xef\xbb\xbf";

/** A file's bytes, one character each, so that an edit keeps every byte that it does not touch. */
export interface Content {
  text: string;
  version: string;
}

export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** Runs a file operation in the sandbox, and has its errors name the operation and the path. */
export function onFile<T>(
  context: ToolContext,
  verb: string,
  path: string,
  work: (bench: Workbench) => Promise<T>,
): Promise<T> {
  return context.sandbox(work).catch((error) => {
    if (!(error instanceof RunnerError)) throw error;
    const cause = [...getSystemErrorMap().values()].find(([code]) => code === error.code)?.[1] ?? error.message;
    throw new RunnerError(`cannot ${verb} ${path}: ${cause}`);
  });
}

export async function readWhole(bench: Workbench, path: string): Promise<Content> {
  const first = await bench.read(path, 0, CHUNK_BYTES);
  if (first.size > MAX_EDITED_BYTES) throw new RunnerError("it is larger than the limit of 256 MiB", "ETOOLARGE");
  const parts = [first.bytes];
  for (let position = CHUNK_BYTES; position < first.size; position += CHUNK_BYTES)
    parts.push((await bench.read(path, position, CHUNK_BYTES)).bytes);
  return { text: Buffer.concat(parts).toString("latin1"), version: first.version };
}

/** Gives text that has plain line feeds the line ends of the file that it goes into. */
export function withLineEndsOf(file: string, text: string): string {
  const isCrLf = file[file.indexOf("\n") - 1] === "\r";
  return isCrLf && !text.includes("\r") ? text.replaceAll("\n", "\r\n") : text;
}

export function withMarkOf(file: string, text: string): string {
  return file.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}

/** What the agent read had its secrets replaced. Written back, the placeholders would destroy them. */
export function checkNoSecretLost(before: string, after: string, redact: (text: string) => string): void {
  const lost = after.match(PLACEHOLDER)?.find((each) => !before.includes(each) && redact(before).includes(each));
  if (lost) throw new RunnerError(`${lost} stands for a secret in this file; use Edit on the text around it`);
}

export function checkSize(text: string, { maxFileBytes }: ToolContext): void {
  if (text.length > maxFileBytes) throw new RunnerError(`it would pass the limit of ${maxFileBytes / 2 ** 20} MB`);
}
