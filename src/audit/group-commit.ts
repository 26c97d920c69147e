import type { Lock } from "./lock.js";

/** Does one process's work on the log under the lock, in the order in which it was asked for. */
export interface CommitQueue {
  /** Events added in one turn of the event loop, or while the lock is awaited, share one write and one sync. */
  add(event: string, durable: boolean): Promise<number>;
  run<T>(work: () => T): Promise<T>;
}

interface Batch {
  events: string[];
  characters: number;
  durable: boolean;
  firstSeq: Promise<number>;
}

/** Bounds the memory of a write, and how long other processes wait for it. */
const BATCH_CHARACTERS = 2 ** 20;

export function createCommitQueue(
  lock: Lock,
  refusal: (cause: unknown) => Error,
  commit: (events: string[], durable: boolean) => number,
): CommitQueue {
  let last: Promise<unknown> = Promise.resolve();
  let filling: Batch | undefined;

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  }

  function startBatch(): Batch {
    const batch: Batch = {
      events: [],
      characters: 0,
      durable: false,
      firstSeq: inTurn(async () => {
        await new Promise((resolve) => setImmediate(resolve));
        try {
          return await lock.holding(() => {
            seal();
            return commit(batch.events, batch.durable);
          });
        } catch (error) {
          throw refusal(error);
        } finally {
          seal();
        }
      }),
    };
    function seal(): void {
      if (filling === batch) filling = undefined;
    }
    return batch;
  }

  return {
    add(event, durable) {
      if (!filling || filling.characters + event.length > BATCH_CHARACTERS) filling = startBatch();
      const index = filling.events.push(event) - 1;
      filling.characters += event.length;
      filling.durable ||= durable;
      return filling.firstSeq.then((first) => first + index);
    },
    run(work) {
      filling = undefined;
      return inTurn(() => lock.holding(work));
    },
  };
}
