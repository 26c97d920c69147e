import type { Lowered } from "../../policy/lower.js";

/** The patterns that a bundle was built from, by the name of their list, such as `commands.deny`. */
export function patternsOf({ paths, allowed, restricted, hosts, tools }: Lowered): Map<string, Set<string>> {
  const commands = [allowed, restricted].flatMap((byProgram) => Object.values(byProgram));
  const indexes: Record<string, { list: string; pattern: string }[]>[] = [paths, ...commands, hosts, tools];
  const lists = new Map<string, Set<string>>();
  for (const { list, pattern } of indexes.flatMap((index) => Object.values(index).flat()))
    lists.set(list, (lists.get(list) ?? new Set<string>()).add(pattern));
  return lists;
}
