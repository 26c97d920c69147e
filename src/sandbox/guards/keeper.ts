import { join } from "node:path";
import type { Cover } from "../backend.js";
import type { Scratch } from "../scratch.js";
import { type Guard, grantOf, type SandboxSpec } from "../spec.js";
import { createCoverer } from "./covers.js";
import { isInert, setAside } from "./set-aside.js";
import { trackGuards } from "./watch.js";

export interface SetAside {
  path: string;
  movedTo: string;
}

/**
 * No mount can guard a read-only path that does not exist yet. One that appears while nothing runs in the sandbox is
 * the user's, and is protected from then on. Any other is held as suspect until `review`.
 */
export interface Keeper {
  /** The mounts that are needed now: the same array for as long as nothing changes. */
  covers(): Promise<Cover[]>;
  /** Resolves once every change that was made before the call has been seen. */
  sync(): Promise<void>;
  /** Sets the suspect paths aside, but for those that are harmless. */
  review(): Promise<SetAside[]>;
  close(): void;
}

export function createKeeper(spec: SandboxSpec, scratch: Scratch, isBusy: () => boolean, onChange: () => void): Keeper {
  const coversFor = createCoverer(spec, scratch);
  let accepted = new Set<string>();
  let suspects: Guard[] = [];
  let current: Promise<Cover[]> | undefined;
  let making: Promise<unknown> = Promise.resolve();
  let guards: Guard[] = [];

  const keyOf = ({ name, path }: Guard): string => `${name}\0${path}`;

  function sortOut(all: Guard[]): void {
    const held = new Set(suspects.map(keyOf));
    const isSuspect = (guard: Guard): boolean =>
      guard.protection === "readonly" &&
      !accepted.has(keyOf(guard)) &&
      (held.has(keyOf(guard)) || isBusy()) &&
      Boolean(grantOf(spec, guard.name)?.writable);
    suspects = all.filter(isSuspect);
    guards = all.filter((guard) => !isSuspect(guard));
    accepted = new Set(guards.map(keyOf));
    current = undefined;
  }

  const tracker = trackGuards(spec, join(scratch.root, "sentinel"), (all) => {
    sortOut(all);
    onChange();
  });

  return {
    sync: tracker.sync,
    close: tracker.close,
    covers() {
      const make = (): Promise<Cover[]> => coversFor(guards);
      current ??= making.then(make);
      making = current.catch(() => {
        current = undefined;
      });
      return current;
    },
    async review() {
      const moved: SetAside[] = [];
      for (const guard of suspects) {
        if (guard.name === guard.path && (await isInert(spec, guard.name))) accepted.add(keyOf(guard));
        else moved.push({ path: guard.name, movedTo: await setAside(spec, guard.name) });
      }
      if (suspects.length === 0) return moved;
      await tracker.sync();
      sortOut([...guards, ...suspects]);
      return moved;
    },
  };
}
