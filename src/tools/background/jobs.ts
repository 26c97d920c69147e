import { setTimeout as delay } from "node:timers/promises";
import { RunnerError } from "../../sandbox/link.js";
import type { Exit } from "../../sandbox/run.js";
import type { Shell } from "./shell.js";

const MAX_RUNNING = 32;
const MAX_KEPT = 128;
const UNREAD_BYTES = 200 * 1024;

/** Finds secrets across the ends of chunks. */
export interface Redaction {
  push(chunk: Buffer): Buffer;
  pause(): Buffer;
  end(): Buffer;
}

/** A command or a terminal that outlives the call that started it. */
export interface Job {
  id: number;
  command: string;
  /** `running`, or how it ended. */
  state: string;
  /** Set for a terminal. */
  shell?: Shell;
  signal: AbortSignal;
  keep(chunk: Buffer): undefined;
  /** Lets out what redaction holds back, at a point where no more is coming. */
  flush(): void;
  /** What it has written since the last time; of a flood, the end. */
  take(): Buffer;
  /** Resolves at its end, at `event`, or after `ms`. */
  wait(ms: number, signal: AbortSignal, event?: Promise<unknown>): Promise<void>;
  /** Says how the job will end. */
  follow(exit: Promise<Exit>): void;
  stop(): Promise<void>;
}

export interface Jobs {
  create(command: string): Job;
  get(id: number): Job | undefined;
  list(): Job[];
}

export interface JobEvents {
  redaction(): Redaction;
  /** `lost` is why it ended, if that was the sandbox's end. */
  onEnd(job: Job, exit: Exit | undefined, lost?: string): void;
}

function createJob(id: number, command: string, events: JobEvents): Job {
  const stopping = new AbortController();
  let redaction = events.redaction();
  let [unread, size, dropped]: [Buffer[], number, number] = [[], 0, 0];
  let ended: Promise<void> = Promise.resolve();

  function trim(): Buffer {
    const kept = Buffer.concat(unread).subarray(-UNREAD_BYTES);
    dropped += size - kept.length;
    [unread, size] = [[kept], kept.length];
    return kept;
  }

  function add(chunk: Buffer): undefined {
    unread.push(chunk);
    size += chunk.length;
    if (size > 4 * UNREAD_BYTES) trim();
  }

  function end(state: string, exit?: Exit, lost?: string): void {
    job.flush();
    job.state = state;
    events.onEnd(job, exit, lost);
  }

  const job: Job = {
    id,
    command,
    state: "running",
    signal: stopping.signal,
    keep: (chunk) => add(redaction.push(chunk)),
    flush() {
      add(redaction.end());
      redaction = events.redaction();
    },
    take() {
      add(redaction.pause());
      const kept = trim();
      const gap = Buffer.from(dropped > 0 ? `[gvagent: ${dropped} earlier bytes left out]\n` : "");
      [unread, size, dropped] = [[], 0, 0];
      return Buffer.concat([gap, kept]);
    },
    async wait(ms, signal, event = ended) {
      const done = new AbortController();
      const timer = delay(ms, undefined, { signal: AbortSignal.any([done.signal, signal]) });
      await Promise.race([ended, event, timer]).catch(() => {});
      done.abort();
    },
    follow(exit) {
      const describe = ({ code, limit }: Exit): string =>
        stopping.signal.aborted ? "stopped" : `exited with ${code}${limit ? `, at the ${limit} limit` : ""}`;
      ended = exit.then(
        (result) => end(describe(result), result),
        ({ message }: Error) => end(`lost (${message})`, undefined, message),
      );
    },
    stop() {
      stopping.abort();
      return ended;
    },
  };
  return job;
}

export function createJobs(events: JobEvents): Jobs {
  const jobs = new Map<number, Job>();
  let lastId = 0;
  return {
    get: (id) => jobs.get(id),
    list: () => [...jobs.values()],
    create(command) {
      const ended = [...jobs.values()].filter(({ state }) => state !== "running");
      if (jobs.size - ended.length >= MAX_RUNNING)
        throw new RunnerError(`a session may have ${MAX_RUNNING} jobs and terminals running; stop one first`);
      if (jobs.size >= MAX_KEPT) jobs.delete(ended[0]?.id ?? 0);
      const job = createJob(++lastId, command, events);
      jobs.set(job.id, job);
      return job;
    },
  };
}
