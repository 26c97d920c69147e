import type { ProgramTable } from "../../analysis/programs/program-table.js";
import type { Engine } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import { createRecent } from "../history/recent.js";
import type { Lists } from "../history/trial.js";
import { type Candidate, candidatesFor } from "./candidates.js";
import { addTo, isRestricted, type Kept } from "./kept.js";
import type { Part, Stop } from "./stops.js";

const MAX_PATTERNS = 1000;
const MAX_OF_A_PROGRAM = 40;
const READONLY = "filesystem.readonly";

export interface Growth {
  /** Widens the lists until they cover the call, and gives the new patterns; or changes nothing and gives false. */
  admit(input: PolicyInput): string[] | false;
  lists(): Lists;
}

export interface GrowthOptions extends Kept {
  stops: readonly Stop[];
  table: ProgramTable;
  trial(lists: Lists): Engine;
}

/** The parts of a call that are denied for want of an allow rule. Ports to publish are kept, not learnt. */
function lacking(judge: Engine, input: PolicyInput): Part[] {
  return judge(input).filter((found) => found.default && found.effect === "deny" && found.rule !== "network.publish");
}

function covers(judge: Engine, input: PolicyInput, { fact, index }: Part): boolean {
  return !lacking(judge, input).some((part) => part.fact === fact && part.index === index);
}

function isRead({ fact, index = 0 }: Part, { files }: PolicyInput): number {
  return Number(fact === "files" && files[index]?.access === "read");
}

/** Only a pattern of the same kind, and for the same program, can cover a part. */
function kindOf({ fact, index = 0 }: Part, input: PolicyInput): string {
  return fact === "commands" ? `${fact} ${input.commands[index]?.program}` : (fact ?? `tool ${input.tool}`);
}

/** Each part of a call gets the widest pattern that, by the engine's own word, covers nothing that was stopped. */
export function createGrowth({ lists: start, spare, stops, table, trial }: GrowthOptions): Growth {
  const forbidden = new Map<string, { input: PolicyInput; part: Part }[]>();
  for (const { input, blamed } of stops) {
    for (const part of blamed) {
      const kind = kindOf(part, input);
      forbidden
        .set(kind, forbidden.get(kind) ?? [])
        .get(kind)
        ?.push({ input, part });
    }
  }
  const tooWide = createRecent<true>(8 * 2 ** 20);
  const counts = new Map<string, number>();
  const writers: PolicyInput[] = [];
  let [lists, judge, total] = [start, trial(start), 0];

  function fits({ list, patterns }: Candidate, input: PolicyInput, own: Part, mayCoverStops = false): boolean {
    const key = `${list} ${patterns}`;
    if (tooWide.get(key)) return false;
    let alone: Engine;
    try {
      alone = trial({ [list]: patterns });
    } catch {
      return false;
    }
    if (!covers(alone, input, own)) return false;
    const rivals = mayCoverStops ? [] : (forbidden.get(kindOf(own, input)) ?? []);
    if (!rivals.some((stop) => covers(alone, stop.input, stop.part))) return true;
    tooWide.set(key, true);
    return false;
  }

  function choose(input: PolicyInput, part: Part): Candidate | undefined {
    const isFull = part.fact === "commands" && (counts.get(kindOf(part, input)) ?? 0) >= MAX_OF_A_PROGRAM;
    if (isFull || total >= MAX_PATTERNS) return undefined;
    // A grant of the recorded policy comes back with the restrictions that went with it.
    const grants = (part.fact === "files" ? spare : []).map(
      (each): Candidate => ({ list: "filesystem.allow", patterns: [each] }),
    );
    return (
      grants.find((grant) => fits(grant, input, part, true)) ??
      candidatesFor(part, input, table).find((candidate) => fits(candidate, input, part))
    );
  }

  /** A file that was learnt as read-only may turn out to be written too. */
  function unlocked(input: PolicyInput): Lists {
    const locks = judge(input).flatMap(({ rule, pattern = "" }) => (rule === READONLY ? [pattern] : []));
    const own = locks.filter((pattern) => !start[READONLY]?.includes(pattern) && !pattern.endsWith("/**"));
    return own.length > 0 ? { ...lists, [READONLY]: lists[READONLY]?.filter((each) => !own.includes(each)) } : lists;
  }

  return {
    lists: () => lists,
    admit(input) {
      let draft = unlocked(input);
      let drafted = draft === lists ? judge : trial(draft);
      if (isRestricted(drafted, input)) return false;
      const added: (Candidate & { kind: string })[] = [];
      for (const part of lacking(drafted, input).sort((a, b) => isRead(a, input) - isRead(b, input))) {
        if (added.length > 0 && covers(drafted, input, part)) continue;
        const chosen = added.length < MAX_OF_A_PROGRAM ? choose(input, part) : undefined;
        if (!chosen) return false;
        draft = addTo(draft, chosen.list, chosen.patterns);
        drafted = trial(draft);
        added.push({ ...chosen, kind: kindOf(part, input) });
      }
      if (added.length === 0) return [];
      const atRisk = added.some(({ list }) => list === READONLY) ? [input, ...writers] : [];
      if (atRisk.some((each) => isRestricted(drafted, each)) || lacking(drafted, input).length > 0) return false;
      if (added.some(({ list }) => list === "filesystem.allow")) writers.push(input);
      for (const { kind } of added) counts.set(kind, (counts.get(kind) ?? 0) + 1);
      [lists, judge, total] = [draft, drafted, total + added.length];
      return added.flatMap(({ patterns }) => patterns);
    },
  };
}
