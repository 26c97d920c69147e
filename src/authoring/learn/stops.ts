import { essentials, type Finding } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import type { HistoryOptions } from "../history/events.js";
import { createRecent } from "../history/recent.js";
import { type Call, readCalls } from "./fates.js";

const MAX_BYTES = 128 * 2 ** 20;
const KINDS = { commands: "commands", filesystem: "files", network: "network" } as const;

/** One fact of a call, or without `fact` its tool. */
export type Part = Pick<Finding, "fact" | "index">;

/** A call that did not run, with the parts of it that no proposed pattern may cover. */
export interface Stop extends Call {
  blamed: Part[];
}

export interface Survey {
  stops: Stop[];
  /** The layers of the last decision. */
  layers?: Call["layers"];
  /** Calls that only lacked an allow rule or an answer. */
  undecided: number;
}

function partsOf(input: PolicyInput, fact: NonNullable<Part["fact"]>): Part[] {
  return input[fact].map((_, index) => ({ fact, index }));
}

/** The commands and destinations of a call, by what they are. */
function actionsOf({ commands, network }: PolicyInput): [string, Part][] {
  return [
    ...commands.flatMap(({ harmless, program, args }, index): [string, Part][] =>
      harmless ? [] : [[JSON.stringify([program, args]), { fact: "commands", index }]],
    ),
    ...network.map(({ host, port }, index): [string, Part] => [`${host} ${port}`, { fact: "network", index }]),
  ];
}

/** A rule that names no part is blamed on what has never run in any call, or else on all. */
function suspects(input: PolicyInput, hasRun: (action: string) => unknown): Part[] {
  const actions = actionsOf(input);
  const fresh = actions.filter(([action]) => !hasRun(action));
  const parts = [fresh, actions].map((list) => list.map(([, part]) => part));
  return [...parts, partsOf(input, "files")].find((list) => list.length > 0) ?? [{}];
}

function blame({ input, reasons }: Call, hasRun: (action: string) => unknown): Part[] {
  return reasons.flatMap(({ rule, span }) => {
    const [, section, list] =
      /^(\w+)\.(deny|readonly|reserved|require_confirmation|unlisted|private)$/.exec(rule) ?? [];
    if (list && section === "tools") return [{}];
    if (rule === "limits.max_file_size_mb" || rule === "network.publish") return [];
    const own = list && KINDS[section as keyof typeof KINDS];
    const fact = own || "commands";
    const named = partsOf(input, fact).filter(({ index = 0 }) => `${input[fact][index]?.span}` === `${span}`);
    return named.length > 0 ? named : suspects(input, hasRun);
  });
}

/**
 * Reads the log for what must stay stopped. Unless `wantUnlisted`, that includes what the last policy had no rule for:
 * an earlier policy's gaps may since have been filled on purpose.
 */
export function survey(options: HistoryOptions, wantUnlisted: boolean): Survey {
  const ran = createRecent<true>(32 * 2 ** 20);
  const stopped = new Map<string, Call>();
  let layers: Survey["layers"];
  let [bytes, undecided] = [0, 0];

  for (const call of readCalls(options)) {
    const { fate, input, reasons } = call;
    layers = call.layers;
    if (fate === "ran") for (const [action] of actionsOf(input)) if (action.length < 1024) ran.set(action, true);
    if (fate === "unlisted" || fate === "unanswered") undecided++;
    if (fate !== "stopped" && (fate !== "unlisted" || wantUnlisted)) continue;
    const key = JSON.stringify([fate, reasons.map(({ rule }) => rule), essentials(input)]);
    if (!stopped.has(key)) bytes += key.length + JSON.stringify(call.entry).length;
    if (bytes > MAX_BYTES) throw new Error(`${options.dir}: its distinct refused calls pass the limit of 128 MiB`);
    stopped.set(key, call);
  }
  const stops = [...stopped.values()]
    .filter((call) => call.fate === "stopped" || `${call.layers}` === `${layers}`)
    .map((call) => ({ ...call, blamed: blame(call, ran.get) }));
  return { stops, layers, undecided };
}
