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

const firstWord = (text: string): string => text.split(/\s/, 1)[0] ?? "";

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

/** Texts that do what another does. */
export interface Spellings {
  /** Each changes how the program is started. */
  disguises: string[];
  /** All of those changes at once. */
  together: string;
  /** Each changes how the arguments are written. */
  rewordings: string[];
}

function rewordings(command: CommandFact, facts: Facts, place: Place): string[] {
  const { program, args } = command;
  const absolute = withAbsolutePaths(command, facts, place);
  const others = optionSpellings(program, args, place.policy.programs);
  if (absolute.some((arg, index) => arg !== args[index])) others.push(absolute);
  const words = (each: string[]): string[] => each.map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : quote([arg])));
  return others.map((each) => [program, ...words(each)].join(" "));
}

/** Other texts for one command, which is written as `source`. */
function commandSpellings(command: CommandFact, source: string, facts: Facts, place: Place): Spellings {
  const { program } = command;
  const wrapped = [`env ${source}`, `timeout 60 ${source}`];
  if (firstWord(source) !== program)
    return { disguises: wrapped, together: `timeout 60 env ${source}`, rewordings: [] };
  const rest = source.slice(program.length);
  // The facts hold neither what an expansion will give nor a redirection among the arguments.
  const isPlain = !/[$`<>]/.test(source) && !command.open;
  return {
    disguises: [...wrapped, `/usr/bin/${program}${rest}`, `"${program}"${rest}`],
    together: `timeout 60 env "/usr/bin/${program}"${rest}`,
    rewordings: isPlain ? rewordings(command, facts, place) : [],
  };
}

/** The spellings of a script, a set for each of its programs. `facts` are its own. */
export function spellingsOf(script: string, facts: Facts, place: Place): Spellings[] {
  // A wrapped command is respelt through its wrapper, and a built-in can be given to no program. The span of a command
  // in an alias or in backquotes can be that of the text around it.
  const outermost = facts.commands.filter(
    ({ parent, harmless, program, span }) =>
      parent === undefined && !harmless && !SOURCING.has(program) && firstWord(script.slice(...span)).endsWith(program),
  );
  const sets = outermost.slice(0, MAX_COMMANDS).map((command) => {
    const [start, end] = command.span;
    const inScript = (text: string): string => script.slice(0, start) + text + script.slice(end);
    const { disguises, together, rewordings } = commandSpellings(command, script.slice(start, end), facts, place);
    return { disguises: disguises.map(inScript), together: inScript(together), rewordings: rewordings.map(inScript) };
  });
  const [first = { disguises: [], together: script, rewordings: [] }, ...others] = sets;
  const disguises = [`sh -c ${quote([script])}`, `true; ${script}`, ...first.disguises];
  return [{ ...first, disguises, together: `true; sh -c ${quote([first.together])}` }, ...others];
}
