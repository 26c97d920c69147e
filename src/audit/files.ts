import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "./errors.js";

export const FILE_MODE = 0o600;
export const FOLDER_MODE = 0o700;

export function withFile<T>(path: string, flags: string | number, use: (fd: number) => T): T {
  const fd = openSync(path, flags, FILE_MODE);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** A new name survives a power cut only once the folder that holds it has been synced. */
export function syncFolder(path: string): void {
  withFile(path, "r", fsyncSync);
}

export function makeFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true, mode: FOLDER_MODE });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) syncFolder(dirname(made));
}

/**
 * After any crash the file has its old content or its new content. The caller holds the writers' lock, so the
 * temporary name can be fixed, and a crash leaves at most one such file behind.
 */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const temporary = join(dirname(path), `.${basename(path)}.tmp`);
  try {
    withFile(temporary, "w", (fd) => {
      writeFileSync(fd, content);
      fsyncSync(fd);
    });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Like `replaceFile`, but it makes the folder too, and only the new content can be there after a crash. */
export function storeFile(path: string, content: string | Uint8Array): void {
  makeFolder(dirname(path));
  replaceFile(path, content);
  syncFolder(dirname(path));
}
