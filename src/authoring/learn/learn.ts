import { createProgramTable } from "../../analysis/programs/program-table.js";
import type { Bundle } from "../../policy/bundle.js";
import { essentials } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import { storedBundle } from "../history/bundles.js";
import { type Files, yamlText } from "../history/draft.js";
import type { HistoryOptions } from "../history/events.js";
import { remembering } from "../history/remember.js";
import { countCall, emptyTally, type Sample, type Tally } from "../history/sample.js";
import { createTrial, guardrailsOf, type ListName, type Lists } from "../history/trial.js";
import { effectUnder, scenariosOf } from "./cases.js";
import { readCalls } from "./fates.js";
import { createGrowth } from "./grow.js";
import { keptOf, withoutIdleQuestions } from "./kept.js";
import { survey } from "./stops.js";

const MAX_EXAMPLES = 10;
const MAX_STOP_CASES = 50;
const HEADER = "# Proposed by `gvagent policy learn`. Review it before use: an agent chose the calls that it allows.\n";

export interface LearnOptions extends Pick<HistoryOptions, "dir" | "onProgress"> {
  /** Also covers the calls that lacked only an allow rule or an answer. */
  unlisted?: boolean;
}

export interface Proposal {
  files: Files;
  /** The calls that it was to cover. */
  calls: number;
  leftOut: Tally<Sample>;
  /** Stopped calls that need no allow rule, so that only Rego can stop them. */
  unstoppable: Tally<Sample>;
  notes: string[];
}

function guardrailsText(lists: Lists, { data }: Bundle): string {
  const publish = data.publish.map(({ low, high }) => (low === 0 ? "*" : low === high ? low : `${low}-${high}`));
  const { filesystem, commands, network, tools } = guardrailsOf(lists);
  const { environment, credentials, limits } = data;
  const sections = {
    filesystem,
    commands,
    network: publish.length > 0 ? { ...network, publish } : network,
    tools,
    environment,
    credentials,
    limits,
  };
  const used = Object.entries(sections).filter(([, value]) => value && Object.keys(value).length > 0);
  return HEADER + yamlText({ version: "1.0", name: "learned", ...Object.fromEntries(used) });
}

/** Proposes guardrails for a log's calls. It writes nothing, and runs none of the folder's wasm. */
export async function learnPolicy({ dir, onProgress, unlisted = false }: LearnOptions): Promise<Proposal> {
  const pass = (half: number): HistoryOptions => ({
    dir,
    onProgress: (bytes, total) => onProgress?.((half * total + bytes) / 2, total),
  });
  const { stops, layers, undecided } = survey(pass(0), unlisted);
  if (!layers) throw new Error(`${dir} holds no call to learn from`);
  const base = storedBundle(dir, layers[0]);
  const { programs } = base.manifest;
  const table = createProgramTable(programs);
  const trial = createTrial(table);
  const kept = keptOf(base.data, stops, trial);
  const growth = createGrowth({ ...kept, stops, table, trial });

  const examples: [string, PolicyInput][] = [];
  const admit = remembering((input) => {
    const added = growth.admit(input);
    if (added && added.length > 0) examples.push([`needs ${added.join(", ")}`, input]);
    return added !== false;
  }, essentials);
  const leftOut = emptyTally<Sample>();
  let calls = 0;
  for (const { fate, input, entry } of readCalls(pass(1))) {
    if (fate === "stopped" || (fate !== "ran" && !unlisted)) continue;
    calls++;
    if (!admit(input)) countCall(leftOut, entry, MAX_EXAMPLES);
  }

  const lists = withoutIdleQuestions(growth.lists());
  const judge = trial(lists);
  const unstoppable = emptyTally<Sample>();
  const stillStopped: typeof examples = [];
  for (const { input, entry, reasons } of stops) {
    // A kept pattern that matched a secret does not match its placeholder.
    if (input.withheld && reasons.some(({ rule, pattern = "" }) => lists[rule as ListName]?.includes(pattern)))
      continue;
    if (effectUnder(judge, input) === "allow") countCall(unstoppable, entry, MAX_EXAMPLES);
    else if (stillStopped.length < MAX_STOP_CASES) stillStopped.push([`stays stopped: seq ${entry.seq}`, input]);
  }

  const files: Files = { "guardrails.yaml": guardrailsText(lists, base) };
  if (Object.keys(programs).length > 0) files["programs.yaml"] = yamlText({ programs });
  files["learned.test.yaml"] = await scenariosOf([...examples, ...stillStopped], judge, files);
  const dropped = kept.spare.filter((pattern) => !lists["filesystem.allow"]?.includes(pattern));
  const notes = [
    !unlisted &&
      undecided > 0 &&
      `${undecided} more lacked only an allow rule or an answer; --unlisted covers them too.`,
    dropped.length > 0 &&
      `No call named a file in ${dropped.join(", ")}. Put back what a program needs, such as a cache.`,
    base.rules && "The recorded policy has Rego, which is not copied. Put its .rego files beside the proposal.",
    layers.length > 1 && "The recorded policy has lower layers. This is a base layer: keep them under it.",
  ];
  return { files, calls, leftOut, unstoppable, notes: notes.filter((note) => typeof note === "string") };
}
