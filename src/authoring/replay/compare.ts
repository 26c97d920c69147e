import { messageOf } from "../../audit/errors.js";
import { reasonsOf } from "../../audit/outline.js";
import type { OnProgress } from "../../audit/segments.js";
import { decide, POLICY_ERROR } from "../../policy/decide.js";
import type { Effect } from "../../policy/decision.js";
import { type Layer, openLayer } from "../../policy/layer.js";
import { storedBundle } from "../history/bundles.js";
import { type RecordedDecision, readHistory } from "../history/events.js";
import { createRecent } from "../history/recent.js";
import { rememberGuardrails } from "../history/remember.js";
import { countCall, emptyTally, type Sample, sampleOf, shorten, type Tally } from "../history/sample.js";

const MAX_EXAMPLES = 20;
const MAX_FAULTS = 3;
const OPEN_LAYERS = 16;
const LAYER_SIZE = 2 ** 20;

export interface Outcome {
  effect: Effect;
  rules: string[];
}

export interface Difference extends Sample {
  recorded: Outcome;
  replayed: Outcome & { error?: string };
}

export interface Replay {
  ok: boolean;
  decisions: number;
  /** Decisions that came out as recorded. */
  same: number;
  differences: Tally<Difference>;
  /** Decisions whose policy is missing, changed or cannot be run. Each example is the first with its cause. */
  undecided: Tally<{ seq: number; cause: string }>;
  /** Lines that are no entry, and decisions that lack a part. */
  unreadable: Tally<string>;
  /** Decisions whose guardrail findings come from the log, because they depended on a secret. */
  withheld: Tally<Sample>;
  /** Why the replay did not reach the end of the log. */
  stopped?: string;
}

export interface Comparison {
  dir: string;
  /** By a decision's number, counted from 1: why its policy must not be run again. */
  overruns: ReadonlyMap<number, string>;
  /** The replay ends at this decision. */
  last?: number;
  onProgress: OnProgress;
  /** Is told a decision's number before its bundles are touched, and 0 after. */
  onTurn(number: number): void;
}

function outcomeOf(effect: Effect, reasons: readonly { rule: string }[]): Outcome {
  return { effect, rules: [...new Set(reasons.map(({ rule }) => rule))].sort() };
}

function brief({ effect, rules }: Outcome): Outcome {
  return { effect, rules: rules.slice(0, MAX_EXAMPLES).map(shorten) };
}

function add<Example>(tally: Tally<Example>, example: Example): void {
  if (++tally.count <= MAX_EXAMPLES) tally.examples.push(example);
}

/** Decides a log again. It runs the folder's wasm with no limit of its own: call it through `replayLog`. */
export async function compareLog({ dir, overruns, last, onProgress, onTurn }: Comparison): Promise<Replay> {
  const replay: Replay = {
    ok: false,
    decisions: 0,
    same: 0,
    differences: emptyTally(),
    undecided: emptyTally(),
    unreadable: emptyTally(),
    withheld: emptyTally(),
  };
  const open = createRecent<Layer | string>(OPEN_LAYERS * LAYER_SIZE);
  const standing = createRecent<{ faults: number; cause?: string }>(2 ** 20);

  async function load(hash: string): Promise<Layer | string> {
    let layer: Layer | string;
    try {
      layer = rememberGuardrails(await openLayer(storedBundle(dir, hash)));
    } catch (error) {
      const message = shorten(messageOf(error));
      layer = message.includes(hash) ? message : `bundle ${hash}: ${message}`;
    }
    open.set(hash, layer, typeof layer === "string" ? layer.length : LAYER_SIZE);
    return layer;
  }

  function skip(seq: number, cause: string): void {
    const { examples } = replay.undecided;
    replay.undecided.count++;
    if (examples.length < MAX_EXAMPLES && !examples.some((each) => each.cause === cause)) examples.push({ seq, cause });
  }

  /** Returns the error of a policy that failed where the log says that it did not. */
  function compare({ entry, input, effect }: RecordedDecision, layers: readonly Layer[]): string | undefined {
    const verdict = decide(layers, input);
    const [recorded, replayed] = [outcomeOf(effect, reasonsOf(entry)), outcomeOf(verdict.effect, verdict.reasons)];
    if (input.withheld) countCall(replay.withheld, entry, MAX_EXAMPLES);
    if (JSON.stringify(recorded) === JSON.stringify(replayed)) {
      replay.same++;
      return undefined;
    }
    const fault = verdict.reasons.find(({ rule }) => rule === POLICY_ERROR);
    const error = fault && shorten(fault.message);
    add(replay.differences, { ...sampleOf(entry), recorded: brief(recorded), replayed: { ...brief(replayed), error } });
    return error;
  }

  const onUnreadable = (message: string): void => add(replay.unreadable, shorten(message));
  for (const event of readHistory({ dir, onProgress, onUnreadable })) {
    if (event.kind !== "decision") continue;
    const { entry, layers: hashes } = event;
    const [number, key] = [++replay.decisions, hashes.join(" + ")];
    const policy = standing.get(key) ?? { faults: 0 };
    standing.set(key, policy);
    if (overruns.has(number)) policy.cause = `the policy ${key} ${overruns.get(number)}`;

    let cause = entry.details.policy === hashes[0] ? policy.cause : 'its "policy" is not the first of its "layers"';
    const layers: Layer[] = [];
    onTurn(number);
    for (const hash of hashes) {
      const layer = cause ?? open.get(hash) ?? (await load(hash));
      if (typeof layer === "string") cause = layer;
      else layers.push(layer);
    }
    const error = cause ? undefined : compare(event, layers);
    onTurn(0);
    if (cause) skip(entry.seq, cause);
    if (error && ++policy.faults >= MAX_FAULTS) policy.cause = `the policy ${key} keeps failing: ${error}`;
    if (number === last) return { ...replay, stopped: `at seq ${entry.seq}: too many policies overran their limits` };
  }
  return { ...replay, ok: replay.same === replay.decisions && replay.unreadable.count === 0 };
}
