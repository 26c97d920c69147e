import { channel } from "node:diagnostics_channel";
import { type FSWatcher, utimesSync, watch, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Guard, Protection, SandboxSpec } from "../spec.js";

/**
 * The kernel drops events without a word once 16,384 are waiting. One queue serves the whole process, so the sessions
 * tell each other of bursts, and all look again after one that came near that.
 */
const BURSTS = "gvagent:file-events";
const BURST_STEP = 32;
const FLOOD = 8192;
const BARRIER_MS = 250;

export interface Tracker {
  /** Resolves once every change that was made before the call has been reported. */
  sync(): Promise<void>;
  close(): void;
}

interface Folder {
  watcher?: FSWatcher;
  protection: Protection;
  children: Set<string>;
  guards: Map<string, Guard>;
}

/** Keeps a spec's guards up to date. `onChange` is called when one comes, goes or has its file replaced. */
export function trackGuards(spec: SandboxSpec, sentinel: string, onChange: (guards: Guard[]) => void): Tracker {
  const folders = new Map<string, Folder>();
  const outermost = new Map<string, Guard>();
  const touched = new Set<string>();
  const bursts = channel(BURSTS);
  let [ownEvents, allEvents] = [0, 0];
  /** Some folder is not watched, or some event was lost. */
  let [blind, lost] = [false, false];
  let turn: NodeJS.Immediate | undefined;
  let passed: (() => void) | undefined;
  let barrier = Promise.resolve();
  let linkTargets = new Set<string>();

  const guardsBeside = (path: string): Map<string, Guard> => folders.get(dirname(path))?.guards ?? outermost;

  function enter(path: string, protection: Protection): void {
    const folder: Folder = { protection, children: new Set(), guards: new Map() };
    folders.get(path)?.watcher?.close();
    folders.set(path, folder);
    folders.get(dirname(path))?.children.add(path);
    try {
      folder.watcher = watch(path, (type, name) => {
        if (type === "rename" && name) touched.add(join(path, name));
        if (++ownEvents % BURST_STEP === 0) bursts.publish(BURST_STEP);
        turn ??= setImmediate(catchUp);
      }).on("error", () => {
        lost = true;
      });
    } catch (error) {
      // A folder whose name is not UTF-8 is there, but not under this path.
      blind ||=
        path.includes("\ufffd") || !/^(?:ENOENT|ENOTDIR|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? "");
    }
  }

  /** Returns whether any guard was at or below the path. */
  function forget(path: string): boolean {
    const folder = folders.get(path);
    let any = guardsBeside(path).delete(path) || Boolean(folder?.guards.size);
    for (const child of folder?.children ?? []) any = forget(child) || any;
    folder?.watcher?.close();
    folders.delete(path);
    folders.get(dirname(path))?.children.delete(path);
    return any;
  }

  function look(path: string): boolean {
    const had = forget(path);
    const found = spec.survey(path, folders.get(dirname(path))?.protection ?? "open", enter);
    for (const guard of found) guardsBeside(guard.name).set(guard.name, guard);
    return had || found.length > 0;
  }

  function lookAtAll(): void {
    [blind, lost] = [false, true];
    for (const root of spec.guarded) look(root);
    lost = false;
  }

  function catchUp(): void {
    clearImmediate(turn);
    turn = undefined;
    const paths = [...touched].filter((path) => folders.has(dirname(path)));
    const all = lost || allEvents >= FLOOD;
    touched.clear();
    [ownEvents, allEvents] = [0, 0];
    try {
      if (all) lookAtAll();
      const fresh = new Set<string>();
      const isCovered = (path: string): boolean => fresh.has(path) || (path !== "/" && isCovered(dirname(path)));
      const changed = paths.sort().filter((path) => !all && !isCovered(path) && fresh.add(path) && look(path));
      if (all || changed.length > 0 || paths.some((path) => linkTargets.has(path))) announce();
    } catch {
      lost = true;
    }
  }

  function announce(): void {
    const guards = [...outermost.values(), ...[...folders.values()].flatMap((folder) => [...folder.guards.values()])];
    linkTargets = new Set(guards.flatMap(({ name, path }) => (name === path ? [] : [path])));
    onChange(guards);
  }

  function onBurst(count: unknown): void {
    allEvents += Number(count);
    turn ??= setImmediate(catchUp);
  }

  /** Events come in order, so when the sentinel's has come, so have all before it. */
  function passBarrier(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        lost = true;
        resolve();
      }, BARRIER_MS);
      passed = () => {
        clearTimeout(timer);
        resolve();
      };
      utimesSync(sentinel, 0, 0);
    });
  }

  writeFileSync(sentinel, "");
  const sentry = watch(sentinel, () => passed?.());
  bursts.subscribe(onBurst);
  function close(): void {
    bursts.unsubscribe(onBurst);
    clearImmediate(turn);
    sentry.close();
    for (const { watcher } of folders.values()) watcher?.close();
  }

  try {
    lookAtAll();
  } catch (error) {
    close();
    throw error;
  }
  announce();

  return {
    async sync() {
      barrier = barrier.then(passBarrier);
      await barrier;
      if (turn) catchUp();
      if (!blind && !lost) return;
      lookAtAll();
      announce();
    },
    close,
  };
}
