import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { listFolder } from "../../policy/source.js";

const POLL_MS = 150;

/** Editors save by rename, and a look at the files themselves misses none of that. */
function stateOf(path: string): string {
  try {
    const isFolder = statSync(path).isDirectory();
    const folder = isFolder ? path : dirname(path);
    const names = (isFolder ? listFolder(folder) : readdirSync(folder)).filter((name) =>
      /\.(?:ya?ml|rego)$/.test(name),
    );
    const files = [...(isFolder ? [] : [path]), ...names.map((name) => join(folder, name))];
    return JSON.stringify(files.map((file) => [file, statSync(file).ctimeMs]));
  } catch (error) {
    return (error as Error).message;
  }
}

/** Yields at once, and then whenever the policies at these paths or their tests have changed and come to rest. */
export async function* changesOf(paths: readonly string[]): AsyncGenerator<void> {
  const look = (): string => paths.map(stateOf).join();
  let [tested, last] = [undefined as string | undefined, look()];
  for (;;) {
    const now = look();
    if (now === last && now !== tested) {
      tested = now;
      yield;
    }
    last = now;
    await delay(POLL_MS);
  }
}
