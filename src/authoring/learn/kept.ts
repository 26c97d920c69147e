// What a proposal takes over from the last recorded policy. No log shows the files that a program opens, or the
// rules that had no occasion to fire, so neither the workspace's grants nor the restrictions can be learnt.
import { isWithin } from "../../analysis/paths.js";
import type { Engine } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import type { Lowered } from "../../policy/lower.js";
import { patternsOf } from "../history/patterns.js";
import type { ListName, Lists } from "../history/trial.js";
import { pathPattern } from "./candidates.js";
import type { Stop } from "./stops.js";

const ORDER: ListName[] = [
  "filesystem.allow",
  "filesystem.deny",
  "filesystem.readonly",
  ...(["commands", "network", "tools"] as const).flatMap((section) =>
    ["allow", "deny", "require_confirmation"].map((name): ListName => `${section}.${name}`),
  ),
];

export interface Kept {
  lists: Lists;
  /** Writable trees outside the workspace and /tmp. They are kept only if a call names a file in them. */
  spare: string[];
}

function exceptionsLast(a: string, b: string): number {
  return Number(a.startsWith("!")) - Number(b.startsWith("!")) || (a < b ? -1 : 1);
}

export function addTo(lists: Lists, list: ListName, patterns: readonly string[]): Lists {
  return { ...lists, [list]: [...new Set([...(lists[list] ?? []), ...patterns])].sort(exceptionsLast) };
}

export function isRestricted(judge: Engine, input: PolicyInput): boolean {
  return judge(input).some((found) => found.effect === "deny" && !found.default);
}

/** Keeps out of the grants the files that Rego, a lower layer or an approver stopped. */
function fence(kept: Lists, stops: readonly Stop[], judge: Engine): Lists {
  let lists = kept;
  for (const { input, blamed } of stops.filter(({ fate }) => fate === "stopped")) {
    // A rule that stopped any part of the call is among the kept ones, and stops it again.
    if (isRestricted(judge, input)) continue;
    for (const { fact, index = 0 } of blamed) {
      const file = fact === "files" ? input.files[index] : undefined;
      const pattern = file && !file.reserved && pathPattern(file.path, input.session);
      if (!pattern || isWithin(input.session.workspace, file.path)) continue;
      if (file.access === "read") lists = addTo(lists, "filesystem.deny", [pattern]);
      else if (pattern.startsWith(".")) lists = addTo(lists, "filesystem.readonly", [pattern]);
      else lists = addTo(lists, "filesystem.allow", [`!${pattern}`]);
    }
  }
  return lists;
}

export function keptOf(data: Lowered, stops: readonly Stop[], trial: (lists: Lists) => Engine): Kept {
  const recorded = patternsOf(data);
  const spare = [...(recorded.get("filesystem.allow") ?? [])].filter((each) => /^(?:~|\/(?!tmp\/\*\*$))/.test(each));
  let lists: Lists = {};
  for (const list of ORDER) {
    const patterns = [...(recorded.get(list) ?? [])];
    const kept = list === "filesystem.allow" ? patterns.filter((each) => !spare.includes(each)) : patterns;
    lists = addTo(lists, list, list.endsWith(".allow") && list !== "filesystem.allow" ? [] : kept);
  }
  return { lists: fence(lists, stops, trial(lists)), spare };
}

/** A program that no rule allows is denied anyway, so it needs no question. */
export function withoutIdleQuestions(lists: Lists): Lists {
  const programOf = (pattern: string): string => pattern.replace(/:.*/s, "").replace(/.*\//, "").trim();
  const allowed = new Set(lists["commands.allow"]?.map(programOf));
  const needed = lists["commands.require_confirmation"]?.filter(
    (pattern) => allowed.has(programOf(pattern)) || /[*?[{\\|]/.test(programOf(pattern)),
  );
  return { ...lists, "commands.require_confirmation": needed };
}
