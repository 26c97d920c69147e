import * as fs from "node:fs";
import { basename, dirname } from "node:path";

const { O_DIRECTORY, O_NONBLOCK, O_RDONLY, W_OK } = fs.constants;

/** Opens a path, and makes sure that the descriptor is of the very path that was decided. */
function withOpen<T>(path: string, flags: number, use: (fd: number) => T): T {
  const fd = fs.openSync(path, flags | O_NONBLOCK);
  try {
    const actual = fs.readlinkSync(`/proc/self/fd/${fd}`);
    if (actual !== path) throw new Error(`it leads to ${actual}; ask for that path`);
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

function regular(stats: fs.Stats): fs.Stats {
  if (stats.isFile()) return stats;
  if (stats.isSymbolicLink()) throw new Error("it is a symbolic link; ask for the path that it leads to");
  throw new Error(stats.isDirectory() ? "it is a folder" : "it is not a regular file");
}

function versionOf({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

export function readFile(
  path: string,
  position: number,
  length: number,
): { bytes: Buffer; size: number; version: string } {
  return withOpen(path, O_RDONLY, (fd) => {
    const stats = regular(fs.fstatSync(fd));
    // Files under /proc have no size.
    const buffer = Buffer.allocUnsafe(stats.size > 0 ? Math.max(0, Math.min(length, stats.size - position)) : length);
    const bytes = buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, position));
    return { bytes, size: stats.size, version: versionOf(stats) };
  });
}

/** Runs `use` on a path that leads to the folder whatever is renamed meanwhile. Makes the folders that are missing. */
function inFolder<T>(folder: string, use: (at: string) => T): T {
  if (!fs.existsSync(folder)) inFolder(dirname(folder), (at) => fs.mkdirSync(`${at}/${basename(folder)}`));
  return withOpen(folder, O_RDONLY | O_DIRECTORY, (fd) => use(`/proc/self/fd/${fd}`));
}

/** Replaces a file in one step and keeps its mode. With `version`, only if it is still as it was read. */
export function writeFile(path: string, bytes: Buffer, version: string | undefined): void {
  inFolder(dirname(path), (at) => {
    const [target, partial] = [`${at}/${basename(path)}`, `${at}/.gvagent-${process.hrtime.bigint()}.tmp`];
    const before = fs.lstatSync(target, { throwIfNoEntry: false });
    if (before) regular(before) && fs.accessSync(target, W_OK);
    if (version !== undefined && version !== (before && versionOf(before)))
      throw Object.assign(new Error("it keeps changing; read it again"), { code: "ECHANGED" });
    try {
      fs.writeFileSync(partial, bytes, { flag: "wx", mode: before ? 0o600 : 0o666, flush: Boolean(before) });
      if (before) fs.chmodSync(partial, before.mode & 0o7777);
      fs.renameSync(partial, target);
    } catch (error) {
      fs.rmSync(partial, { force: true });
      // A file that is granted by itself is a mount, in a folder that cannot be written.
      if (!before || !/^(?:EROFS|EBUSY|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      withOpen(path, fs.constants.O_WRONLY, (fd) => {
        fs.writeFileSync(fd, bytes);
        fs.ftruncateSync(fd, bytes.length);
      });
    }
  });
}
