import { realpathSync } from "node:fs";
import type { Backend, Cover, Instance } from "./backend.js";
import { commandEnvironment } from "./environment.js";
import { createKeeper, type Keeper, type SetAside } from "./guards/keeper.js";
import { createLink, type Link } from "./link.js";
import { createPublisher, type Publisher } from "./publish.js";
import { type Exit, type RunOptions, runCommand } from "./run.js";
import { createScratch } from "./scratch.js";
import type { SandboxSpec } from "./spec.js";

const START_MS = 60_000;
const TOO_SLOW = "the sandbox did not start within a minute";

export interface FileChunk {
  bytes: Buffer;
  size: number;
  /** Changes whenever the file does. */
  version: string;
}

/** What a tool can do. Paths are canonical, and a file that turns out to be another is refused. */
export interface Workbench {
  /** Whether the kernel counts the hits on the memory and process limits. */
  cgroups: boolean;
  /** It may go on after the call that started it. */
  run(options: RunOptions): Promise<Exit>;
  /** Resolves with the port of the host's loopback that now leads to this one. */
  publish(port: number): Promise<number>;
  /** At most 8 MiB at a time. */
  read(path: string, position: number, length: number): Promise<FileChunk>;
  write(path: string, bytes: Uint8Array, version?: string): Promise<void>;
}

export interface SandboxEvents {
  /** A new sandbox took the place of the last, without its processes, /tmp and HOME. */
  onRestart(cause: string): void;
  onSetAside(file: SetAside): Promise<void>;
}

export interface Sandbox {
  /** Starts it, or brings it up to date with the host's files. */
  prepare(): Promise<{ cgroups: boolean }>;
  /** Runs one tool call, after `prepare`, and then looks at what the call left behind. */
  use<T>(work: (bench: Workbench) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

interface Live {
  instance: Instance;
  link: Link;
  applied?: Cover[];
  /** Set when it lacks a mount that it cannot be given. */
  outdated?: boolean;
}

/** An engine that never answers must not hold a call for ever. What it starts too late is ended. */
function inTime(starting: Promise<Instance>): Promise<Instance> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new Error(TOO_SLOW));
      starting.then((late) => late.kill(), reject);
    }, START_MS);
    starting.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function createSandbox(spec: SandboxSpec, backend: Backend, events: SandboxEvents): Sandbox {
  const scratch = createScratch(spec);
  let keeper: Keeper | undefined;
  let publisher: Publisher | undefined;
  let live: Live | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let [calls, commands, strays, closed] = [0, 0, false, false];

  function inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = queue.then(step);
    queue = result.catch(() => {});
    return result;
  }

  function keeping(): Keeper {
    const isBusy = (): boolean => calls > 0 || commands > 0 || strays;
    keeper ??= createKeeper(spec, scratch, isBusy, () => void inTurn(applyCovers).catch(() => {}));
    return keeper;
  }

  /** A sandbox that cannot be given its masks must not go on. */
  async function applyCovers(): Promise<void> {
    if (!live?.link.isAlive()) return;
    try {
      const covers = await keeping().covers();
      if (covers !== live.applied) live.outdated = !(await live.instance.cover(covers));
      live.applied = covers;
    } catch (error) {
      live.link.fail(`a denied file could not be hidden: ${(error as Error).message}`);
      throw error;
    }
  }

  /** Waits for the last call, which may be in the middle of making a repository. */
  async function review(): Promise<void> {
    if (calls === 0) await setSuspectsAside();
  }

  async function setSuspectsAside(): Promise<void> {
    for (const file of (await keeper?.review()) ?? []) await events.onSetAside(file);
  }

  async function stop(cause: string): Promise<void> {
    live?.link.fail(cause);
    await live?.instance.ended;
    await keeper?.sync().catch(() => {});
    strays = false;
  }

  async function start(): Promise<Live> {
    for (const { path } of spec.grants)
      if (realpathSync.native(path) !== path) throw new Error(`${path} has become a symbolic link`);
    const instance = await inTime(backend(spec, scratch, () => keeping().covers()));
    const link = createLink(instance);
    const { limits, egress } = spec;
    const environment = commandEnvironment(spec, instance.environment);
    const settings = { environment, limits, cgroups: instance.cgroups, forwarded: egress.forwarded };
    const timer = setTimeout(() => link.fail(TOO_SLOW), START_MS);
    live = { instance, link };
    // The runner's own failure says more than that of a mount into a sandbox that never came up.
    const steps = await Promise.allSettled([link.open({ type: "start", ...settings }, "done").last, applyCovers()]);
    clearTimeout(timer);
    const failed = steps.find((step) => step.status === "rejected");
    if (!failed) return live;
    await stop("it could not start");
    live = undefined;
    throw failed.reason;
  }

  async function ready(): Promise<Live> {
    if (closed) throw new Error("the session is closed");
    if (!live) return start();
    await keeping().sync();
    await review();
    await applyCovers().catch(() => {});
    if (live.link.isAlive() && !live.outdated) return live;
    const cause = live.link.isAlive() ? "a protected file changed" : "it had ended";
    await stop(`the sandbox was rebuilt: ${cause}`);
    events.onRestart(cause);
    return start();
  }

  async function callBack(port: number, token: string): Promise<unknown> {
    if (!live) throw new Error("there is no sandbox");
    return live.link.open({ type: "call-back", port, token }, "done").last;
  }

  function benchOn({ link, instance }: Live): Workbench {
    return {
      cgroups: instance.cgroups,
      publish(port) {
        publisher ??= createPublisher(scratch.shared, callBack);
        return publisher.publish(port);
      },
      async run(options) {
        commands++;
        try {
          const exit = await runCommand(link, options);
          strays = exit.strays;
          return exit;
        } finally {
          commands--;
        }
      },
      async read(path, position, length) {
        const { message, body } = await link.open({ type: "read", path, position, length }, "done").last;
        return { bytes: body, size: message.size ?? 0, version: message.version ?? "" };
      },
      async write(path, body, version) {
        await link.open({ type: "write", path, version }, "done", { body }).last;
      },
    };
  }

  return {
    prepare: () => inTurn(ready).then(({ instance }) => ({ cgroups: instance.cgroups })),
    async use(work) {
      const taken = await inTurn(async () => {
        const now = await ready();
        calls++;
        return now;
      });
      try {
        return await work(benchOn(taken));
      } finally {
        await inTurn(async () => {
          // What the call made is seen while it still counts as running. A failure to look stops the next call.
          if (!closed)
            await keeping()
              .sync()
              .catch(() => {});
          calls--;
          if (!closed) await review();
        });
      }
    },
    close() {
      return inTurn(async () => {
        if (closed) return;
        closed = true;
        try {
          await stop("its sandbox was closed");
          await setSuspectsAside();
        } finally {
          keeper?.close();
          publisher?.close();
          scratch.remove();
        }
      });
    },
  };
}
