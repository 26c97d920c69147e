import { posix } from "node:path";
import { type Field, spanOf } from "../field.js";
import { deeper } from "../limits.js";
import { either, type Outcome, type Scope } from "../shell/scope.js";
import type { State } from "../shell/state.js";
import { describe } from "./describe.js";
import { childState } from "./environment.js";
import { resolveFile } from "./files.js";
import { execArgv } from "./quirks/find.js";
import { optionFacts, recordCommand } from "./record.js";
import { applyRoles, enterFolders } from "./roles.js";
import type { Run } from "./run.js";
import { judgeFileRun } from "./shells.js";

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?)?\/s?bin\/[^/]+$/;
/** These do no more as programs, under `xargs` or `env`, than they do as built-ins. */
const HARMLESS = new Set(["echo", "printf", "true", "false", "test", "[", "pwd"]);

/** The path of a program that is not the system's own: its folder is resolved, and its name is kept. */
function foreignPath(name: Field, state: State, scope: Scope): string | undefined {
  if (!name.text.includes("/")) return undefined;
  const folder = resolveFile({ ...name, text: posix.dirname(name.text) }, state.cwd, scope.analysis);
  const path = folder === undefined ? name.text : posix.join(folder, posix.basename(name.text));
  return SYSTEM_PROGRAM.test(path) ? undefined : path;
}

function runWrapped(run: Run): string | undefined {
  const { wrapped, open, options } = run.parsed;
  let output: string | undefined;
  for (const { role, argv } of wrapped) {
    const elsewhere = options.has("execdir") || options.has("okdir");
    const state = elsewhere ? { ...run.state, cwd: undefined } : run.state;
    const result = launch(role === "exec" ? execArgv(argv, run) : argv, state, run.scope, role === "module");
    if (role === "command") output = result.output;
  }
  const starts = wrapped.length > 0 || run.parsed.grammar.options.has("-exec");
  const loose = starts && open?.many && run.parsed.uses.find((use) => use.field.unknown?.many && !use.field.paths);
  if (loose) {
    const origin = { command: run.command, span: loose.field.span };
    run.analysis.collector.unknown("code", loose.field.text, "unquoted, it could add a command to run", origin);
  }
  return output;
}

/** Judges an argv as a program: the command itself, what it touches, and whatever it starts in turn. */
export function launch(argv: readonly Field[], state: State, outer: Scope, isModule = false): Outcome {
  const name = argv[0];
  if (!name) return either(state);
  const args = argv.slice(1);
  const { analysis } = outer;
  analysis.spend(argv.length / 8);
  const program = name.unknown ? "" : posix.basename(name.text);
  const path = name.unknown ? undefined : foreignPath(name, state, outer);
  const { parsed, quirk } = describe(program, args, analysis.programs);
  // An unknown program is judged as unknown, and a module needs no rule beyond its interpreter's.
  const harmless = isModule || Boolean(name.unknown) || (!path && HARMLESS.has(program));
  const script = path === undefined ? undefined : resolveFile(name, state.cwd, analysis);
  const written = script === undefined ? undefined : analysis.contents.get(script);
  const traits = { harmless, path, shell: quirk?.shell || Boolean(written), parsed };
  const command = recordCommand(argv, traits, state, outer);
  const scope = { ...outer, parent: command, depth: deeper(outer.depth) };

  if (name.unknown) {
    const origin = { command, span: name.span };
    analysis.collector.unknown("program", name.text, "the program is known only at run time", origin);
  } else if (written) {
    analysis.collector.feed(written.from, command);
    judgeFileRun(name, script, childState(state, args), scope, true);
  }
  const target = script === undefined ? program : posix.basename(script);
  if (target !== program && script && SYSTEM_PROGRAM.test(script))
    launch([{ ...name, text: script }, ...args], state, scope);

  for (const use of parsed.uses) if (use.field.implied) use.field.span = spanOf(argv);
  const run: Run = { analysis, cwd: state.cwd, command, argv, parsed, state, scope };
  enterFolders(run);
  quirk?.infer?.(run);
  const operands = applyRoles(run);
  const fact = analysis.collector.facts.commands[command];
  if (fact) fact.operands = operands;
  if (fact && quirk?.infer) fact.options = optionFacts(parsed);
  if (fact && parsed.subcommand.length > 0) fact.subcommand = parsed.subcommand.join(" ");
  const output = quirk?.act?.(run) ?? runWrapped(run);
  return either(state, path ? undefined : output);
}
