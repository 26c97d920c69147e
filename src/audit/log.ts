import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { hasBundle, writeBundle } from "./bundles.js";
import { type AuditEvent, encodeEvent, OWN_ACTIONS } from "./entry.js";
import { BrokenLog, failure } from "./errors.js";
import { makeFolder } from "./files.js";
import { createCommitQueue } from "./group-commit.js";
import { type Lock, openLock } from "./lock.js";
import { openWriter, type Writer } from "./writer.js";

export interface AuditLog {
  /**
   * Resolves with the entry's seq once it is on disk. With `durable: false` it resolves once the entry is written to
   * the file, and the next sync, checkpoint or close covers it.
   */
  append(event: AuditEvent, options?: { durable?: boolean }): Promise<number>;
  /** Durably stores a policy bundle under its SHA-256. `bytes` is not called if it is there already. */
  storeBundle(hash: string, bytes: () => Uint8Array): Promise<void>;
  /** Replaces the signing key, with an entry that both keys sign. */
  rotateKey(actor: string): Promise<{ seq: number; verifierKey: string }>;
  /** Finishes what was asked before it, syncs, and signs a checkpoint. */
  close(): Promise<void>;
}

export interface AuditLogOptions {
  dir: string;
  keyFile: string;
  tenant?: string;
  /** A segment takes no more entries once it is this long. */
  segmentBytes?: number;
  /** How long an entry may go without a checkpoint. */
  checkpointMs?: number;
  /** How long to wait for another writer that is alive but does not let go. */
  lockWaitMs?: number;
}

const CHECKPOINT_ENTRIES = 10_000;

function refusal(operation: string, dir: string, error: unknown): Error {
  const failed = failure(operation, dir, error);
  if (error instanceof BrokenLog) failed.message += ". Restore the folder, or move it aside to start a new log.";
  return failed;
}

async function takeHold(options: AuditLogOptions): Promise<{ dir: string; lock: Lock; writer: Writer }> {
  const { tenant, segmentBytes = 64 * 2 ** 20, lockWaitMs = 30_000 } = options;
  makeFolder(resolve(options.dir));
  const dir = realpathSync.native(options.dir);
  // Sockets and caches stay out of the folder that an auditor copies.
  const state = `${dir}.state`;
  const lock = await openLock(join(state, "lock"), lockWaitMs);
  const settings = { dir, keyFile: resolve(options.keyFile), resumeFile: join(state, "resume"), segmentBytes, tenant };
  try {
    return { dir, lock, writer: await lock.holding(() => openWriter(settings)) };
  } catch (error) {
    await lock.close();
    throw error;
  }
}

export async function openAuditLog(options: AuditLogOptions): Promise<AuditLog> {
  const { tenant, checkpointMs = 1000 } = options;
  const { dir, lock, writer } = await takeHold(options).catch((error) => {
    throw refusal("open the audit log", options.dir, error);
  });
  let timer: NodeJS.Timeout | undefined;
  let closing: Promise<void> | undefined;

  const appendRefusal = (error: unknown) => refusal("append to the audit log", dir, error);
  const queue = createCommitQueue(lock, appendRefusal, (events, durable) => {
    const first = writer.append(events, durable);
    if (writer.unsigned() >= CHECKPOINT_ENTRIES) checkpointSoon();
    else timer ??= setTimeout(checkpointSoon, checkpointMs).unref();
    return first;
  });

  function checkpointSoon(): void {
    clearTimeout(timer);
    timer = undefined;
    // A checkpoint that fails loses nothing: the next entry asks for another, and `close` reports a lasting failure.
    if (!closing) queue.run(writer.checkpoint).catch(() => {});
  }

  async function attempt<T>(operation: string, work: () => Promise<T> | T): Promise<T> {
    try {
      if (closing) throw new Error("it is closed");
      return await work();
    } catch (error) {
      throw refusal(operation, dir, error);
    }
  }

  return {
    // Not through `attempt`: an entry costs one promise, and a batch that fails makes one error for all of its entries.
    append(event, options) {
      try {
        if (closing) throw new Error("it is closed");
        const encoded = encodeEvent(event, tenant);
        if (event.action.startsWith(OWN_ACTIONS)) throw new Error(`only the log itself records ${event.action}`);
        return queue.add(encoded, options?.durable ?? true);
      } catch (error) {
        return Promise.reject(appendRefusal(error));
      }
    },
    storeBundle: (hash, bytes) =>
      attempt("store a policy bundle in", async () => {
        if (hasBundle(dir, hash)) return;
        const content = bytes();
        await queue.run(() => writeBundle(dir, hash, content));
      }),
    rotateKey: (actor) => attempt("rotate the key of the audit log", () => queue.run(() => writer.rotateKey(actor))),
    close() {
      closing ??= attempt("close the audit log", () =>
        queue.run(writer.checkpoint).finally(() => {
          clearTimeout(timer);
          writer.close();
          return lock.close();
        }),
      );
      return closing;
    },
  };
}
