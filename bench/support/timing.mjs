// A job is `{ run, check }`. Only `run` is timed. `check` gets its result and throws at a wrong one, so a refused or
// failed call never counts as fast.
import { setTimeout as sleep } from "node:timers/promises";

const GAP_MS = 10;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The milliseconds of one run. */
export async function timeOf({ run, check }, input) {
  const began = performance.now();
  const result = await run(input);
  const took = performance.now() - began;
  await check(result, input);
  return took;
}

/** The times of `count` runs that are 10 ms apart. */
export async function burst(job, count = 1) {
  const times = [];
  while (times.length < count) {
    await sleep(GAP_MS);
    times.push(await timeOf(job));
  }
  return times;
}

/**
 * Takes the measures in turn, so that each meets the same load, and gives the figures of each. A measure gets the
 * round's number, and gives a figure or a list of them. Every round starts with another one.
 */
export async function interleaved(rounds, measures) {
  const figures = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < measures.length; turn++) {
      const index = (round + turn) % measures.length;
      figures[index].push(await measures[index](round));
    }
  }
  return figures.map((each) => each.flat());
}

/** The median of each measure, after a round that warms up and does not count. */
export async function sideBySide(rounds, measures) {
  await interleaved(1, measures);
  return (await interleaved(rounds, measures)).map(median);
}
