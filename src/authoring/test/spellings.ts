import { posix } from "node:path";
import { quote } from "shell-quote";
import type { CommandFact, Facts } from "../../analysis/facts.js";
import { describe } from "../../analysis/programs/describe.js";
import { isFileRole } from "../../analysis/programs/program-table.js";
import type { Place } from "../../gateway/place.js";
import { fieldsOf, optionSpellings } from "./option-spellings.js";

/** Of one script, so that the work grows no faster than its length. */
const MAX_COMMANDS = 4;
const SOURCING = new Set(["source", "."]);

/** The arguments with each file named from the root. */
function withAbsolutePaths({ program, args }: CommandFact, { files }: Facts, { workspace, policy }: Place): string[] {
  const fields = fieldsOf(args);
  const { uses } = describe(program, fields, policy.programs).parsed;
  const paths = new Set(uses.filter(({ role }) => isFileRole(role) || role === "guess").map(({ field }) => field));
  const named = new Set(files.map((file) => file.written ?? file.path));
  return fields.map((field) => {
    const isPath = paths.has(field) && !field.text.startsWith("/") && named.has(posix.resolve(workspace, field.text));
    return isPath ? `${workspace}/${field.text}` : field.text;
  });
}

/** Other texts for one command, which is written as `source`. */
function commandSpellings(command: CommandFact, source: string, facts: Facts, place: Place): string[] {
  const { program, args } = command;
  const wrapped = [`env ${source}`, `timeout 60 ${source}`];
  if (source.split(/\s/, 1)[0] !== program) return wrapped;
  const rest = source.slice(program.length);
  const renamed = [`/usr/bin/${program}${rest}`, `"${program}"${rest}`];
  // The facts hold neither what an expansion will give nor a redirection among the arguments.
  if (/[$`<>]/.test(source) || command.open) return [...wrapped, ...renamed];
  const absolute = withAbsolutePaths(command, facts, place);
  const others = optionSpellings(program, args, place.policy.programs);
  if (absolute.some((arg, index) => arg !== args[index])) others.push(absolute);
  const words = (each: string[]): string[] => each.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : quote([arg])));
  return [...wrapped, ...renamed, ...others.map((each) => [program, ...words(each)].join(" "))];
}

/** Shell texts that do what `script` does. `facts` are its own. */
export function spellingsOf(script: string, facts: Facts, place: Place): string[] {
  // A wrapped command is respelt through its wrapper, and a built-in can be given to no program.
  const outermost = facts.commands.filter(
    ({ parent, harmless, program }) => parent === undefined && !harmless && !SOURCING.has(program),
  );
  const each = outermost.slice(0, MAX_COMMANDS).flatMap((command) => {
    const [start, end] = command.span;
    const source = script.slice(start, end);
    // The span of a command in an alias or in backquotes can be that of the text around it.
    if (!source.split(/\s/, 1)[0]?.endsWith(command.program)) return [];
    return commandSpellings(command, source, facts, place).map(
      (text) => script.slice(0, start) + text + script.slice(end),
    );
  });
  return [...new Set([`sh -c ${quote([script])}`, `true; ${script}`, ...each])].filter((text) => text !== script);
}
