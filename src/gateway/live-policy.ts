import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type LoadOptions, loadPolicy, type Policy } from "../policy/policy.js";

/** A file that was written this recently may not be whole yet. */
const SETTLE_MS = 100;

export interface LivePolicy {
  /** The policy as its files are now, or the last good one. */
  current(): Promise<Policy>;
}

export interface LiveOptions extends LoadOptions {
  /** Is called before a policy decides anything. */
  onLoad(policy: Policy): void;
  onFailure(error: Error): void;
}

function fingerprint(paths: readonly string[]): string {
  let text = "";
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    text += `${stats?.ino} ${stats?.size} ${stats?.ctimeMs},`;
  }
  return text;
}

export async function openLivePolicy(given: readonly string[], options: LiveOptions): Promise<LivePolicy> {
  const paths = given.map((path) => resolve(path));
  let policy = await loadPolicy(given, options);
  let [watched, seen] = [[] as string[], ""];
  let reloading: Promise<void> | undefined;

  function note(): void {
    const folders = policy.paths.filter((path) => path.endsWith(".rego")).map((path) => dirname(path));
    const signatures = options.key ? [`${paths[0]}.sig`] : [];
    watched = [...new Set([...paths, ...policy.paths, ...folders, ...signatures])];
    seen = fingerprint(watched);
  }

  async function reload(): Promise<void> {
    do {
      seen = fingerprint(watched);
      await delay(SETTLE_MS);
    } while (seen !== fingerprint(watched));
    try {
      const next = await loadPolicy(paths, options);
      const sources = next.layers.flatMap(({ bundle }) => Object.entries(bundle.manifest.sources));
      const [emptied] = sources.find(([, text]) => text === "") ?? [];
      if (emptied) throw new Error(`${emptied} is empty, as a file is when its writing was cut short`);
      const hashes = ({ layers }: Policy): string => layers.map(({ bundle }) => bundle.hash).join();
      if (hashes(next) === hashes(policy) && next.paths.join() === policy.paths.join()) return;
      const isSettled = seen === fingerprint(watched);
      options.onLoad(next);
      policy = next;
      if (isSettled) note();
    } catch (error) {
      options.onFailure(error as Error);
    }
  }

  options.onLoad(policy);
  note();
  return {
    async current() {
      if (!reloading && fingerprint(watched) !== seen) {
        reloading = reload().finally(() => {
          reloading = undefined;
        });
      }
      if (reloading) await reloading;
      return policy;
    },
  };
}
