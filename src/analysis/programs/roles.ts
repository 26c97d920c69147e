import { dropStart, type Field, joinFields, knownStart } from "../field.js";
import { assign } from "../shell/state.js";
import { operandsOf, type Use } from "./arguments.js";
import { judgeVariable, runInChildShell } from "./environment.js";
import { resolveFile, TOUCHES, touchDestination, touchFile } from "./files.js";
import { guess } from "./guess.js";
import { contactHost, contactRemote } from "./hosts.js";
import { isFileRole } from "./program-table.js";
import { REFERENCES } from "./references.js";
import { type Run, reportUnknown } from "./run.js";

export { isSpeltAsPath } from "./guess.js";

/** Every port that is given, else the program's own. A range or a service's name is 0, which is not known. */
function portsOf({ parsed }: Run): (number | undefined)[] {
  const given = parsed.uses.filter((use) => use.role === "port");
  const ports = given.map(({ field }) => (/^\d+$/.test(field.text) ? Number(field.text) : 0));
  return ports.length > 0 ? [...new Set(ports)] : [parsed.grammar.entry.port];
}

function touch({ role, field, option }: Use, run: Run): string | undefined {
  const { parsed } = run;

  if (!isFileRole(role) || role === "folder" || field.text === "-") return undefined;
  if (option === undefined && parsed.grammar.entry.remote === "host" && field.unknown?.prefix === "" && !field.paths)
    contactHost(field, 0, run);
  if (role === "into") {
    const sources = operandsOf(parsed).filter((use) => use.role !== "into" && !use.field.implied);
    run.analysis.spend(sources.length / 8);
    const named = sources.map((use) => ({ source: use.field, local: isFileRole(use.role) }));
    return touchDestination(field, named, option !== undefined, run);
  }
  let path: string | undefined;
  for (const each of TOUCHES[role]) path = touchFile(field, each, run);
  return path;
}

function setVariable(field: Field, run: Run): void {
  const name = knownStart(field).split("=", 1)[0] ?? "";
  const value = knownStart(field).includes("=") ? dropStart(field, name.length + 1) : undefined;
  judgeVariable(name, value, field.span, run.state, run.scope);
  run.state = assign(run.state, name, { items: value && [value], exported: true });
}

/** Reports what one argument makes the program touch. Returns its canonical path, if it is one. */
function apply(use: Use, ports: (number | undefined)[], run: Run): string | undefined {
  const { role, field } = use;
  run.analysis.spend(ports.length / 8);
  if (role === "guess") return guess(field, run);
  if (role in REFERENCES) REFERENCES[role as keyof typeof REFERENCES](field, run);
  else if (role === "remote") for (const port of ports) contactRemote(field, port, run);
  else if (role === "assignment") setVariable(field, run);
  else if (role === "port" && !/^\d+$/.test(field.text)) reportUnknown("host", field, "the port is not certain", run);
  // A database client takes a socket's folder, or nothing, in place of a host.
  else if (role === "host" && /^[^/]/.test(field.text)) for (const port of ports) contactHost(field, port ?? 0, run);
  return touch(use, run);
}

/** A program changes folder before it opens any file, wherever the option stands. */
export function enterFolders(run: Run): void {
  for (const { role, field } of run.parsed.uses) {
    if (role !== "folder") continue;
    for (const each of TOUCHES.folder) touchFile(field, each, run);
    run.cwd = resolveFile(field, run.cwd, run.analysis);
    run.state = { ...run.state, cwd: run.cwd };
  }
}

/** Applies the role of every argument, and returns the known operands in canonical form. */
export function applyRoles(run: Run): string[] {
  const { uses, options } = run.parsed;
  const ports = portsOf(run);
  const operands: string[] = [];
  // What is left out can be taken in again, by rules that differ from program to program.
  if (!options.has("include") && !options.has("include-from") && !options.has("filter"))
    run.excludes = uses.filter((use) => use.role === "exclude" && !use.field.unknown).map((use) => use.field.text);
  // The destination comes first, while its sources are still in place.
  const paths = new Map<Use, string | undefined>();
  for (const use of uses) if (use.option !== undefined || use.role === "into") paths.set(use, apply(use, ports, run));
  for (const use of uses) {
    const path = paths.has(use) ? paths.get(use) : apply(use, ports, run);
    const listed = use.option === undefined && use.role !== "assignment" && !use.field.unknown && !use.field.implied;
    if (listed) operands.push(path ?? use.field.text);
  }
  const scripts = uses.filter((use) => use.role === "script");
  const words = scripts.filter((use) => use.option === undefined).map((use) => use.field);
  for (const use of scripts) if (use.option !== undefined) runInChildShell(use.field, run.state, run.scope);
  if (words.length > 0) runInChildShell(joinFields(words), run.state, run.scope);
  return operands;
}
