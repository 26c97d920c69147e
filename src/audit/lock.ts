// A lock between processes that share a file system and a kernel, whatever their namespaces.
//
// Each writer owns a folder ID/ with a listening socket ID in it. Renaming a folder succeeds only onto a name that is
// free or an empty folder, so renaming ID/ to held/ takes the lock. The kernel closes the socket when its process dies,
// however it dies; a refused connection therefore proves that the holder is gone, and removing its socket frees the
// lock. No ID is used twice, so that removal can never free a lock that another writer has taken since.
import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { codeOf } from "./errors.js";
import { FOLDER_MODE } from "./files.js";

export interface Lock {
  /** `work` is synchronous, so the lock is never held while this process does anything else. */
  holding<T>(work: () => T): Promise<T>;
  close(): Promise<void>;
}

const HELD = "held";
const MAX_SOCKET_PATH = 100;
const TRIES_BETWEEN_PROBES = 8;
const SWEEP_ABOVE = 16;
const SWEEP_AFTER_MS = 60_000;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

function tryRename(from: string, to: string, ...expected: string[]): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (expected.includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

export async function openLock(folder: string, waitMs: number): Promise<Lock> {
  const id = randomUUID().replaceAll("-", "").slice(-15);
  const own = join(folder, id);
  const held = join(folder, HELD);
  mkdirSync(own, { recursive: true, mode: FOLDER_MODE });

  // A socket's address holds about 100 bytes, so a deep folder is reached through its descriptor.
  const fd = openSync(folder, "r");
  const base = Buffer.byteLength(join(own, id)) > MAX_SOCKET_PATH ? `/proc/self/fd/${fd}` : folder;
  const server = createServer((socket) => socket.destroy()).unref();

  function knock(name: string, socket: string): Promise<string | undefined> {
    return new Promise((resolve) => {
      const probe = connect(join(base, name, socket), () => {
        probe.destroy();
        resolve(undefined);
      });
      probe.on("error", (error) => resolve(codeOf(error)));
    });
  }

  async function freeIfAbandoned(): Promise<void> {
    for (const holder of namesIn(held)) {
      if ((await knock(HELD, holder)) === "ECONNREFUSED") rmSync(join(held, holder), { force: true });
    }
  }

  /** Removes what killed writers left. Each folder goes in one rename: an emptied one would lock nobody out. */
  async function sweep(): Promise<void> {
    const others = namesIn(folder).filter((name) => name !== HELD && name !== id);
    if (others.length <= SWEEP_ABOVE) return;
    for (const name of others) {
      const made = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - made < SWEEP_AFTER_MS) continue;
      const answer = await knock(name, name);
      const gone = answer === "ECONNREFUSED" || (answer === "ENOENT" && namesIn(join(folder, name)).length === 0);
      if (gone && tryRename(join(folder, name), join(own, name), "ENOENT")) {
        rmSync(join(own, name), { recursive: true });
      }
    }
  }

  function release(): void {
    server.close();
    closeSync(fd);
    rmdirSync(own);
  }

  try {
    await new Promise<void>((resolve, reject) => {
      server.on("error", reject).listen({ path: join(base, id, id), exclusive: true }, resolve);
    });
  } catch (error) {
    release();
    throw error;
  }

  return {
    async holding(work) {
      for (let tries = 1, deadline = 0; !tryRename(own, held, "ENOTEMPTY", "EEXIST"); tries++) {
        deadline ||= Date.now() + waitMs;
        if (Date.now() > deadline) throw new Error(`another writer has held ${held} for ${waitMs} ms; is it stopped?`);
        if (tries % TRIES_BETWEEN_PROBES === 0) await freeIfAbandoned();
        else await new Promise((resolve) => setTimeout(resolve, 1));
      }
      try {
        return work();
      } finally {
        renameSync(held, own);
      }
    },
    close: () => sweep().finally(release),
  };
}
