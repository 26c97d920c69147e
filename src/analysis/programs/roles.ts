import { isNetworkUrl, scpAuthority } from "../destinations.js";
import { dropStart, type Field, joinFields, knownStart } from "../field.js";
import { childOf } from "../paths.js";
import { assign } from "../shell/state.js";
import { operandsOf, type Use } from "./arguments.js";
import { judgeVariable, runInChildShell } from "./environment.js";
import { resolveFile, TOUCHES, touchDestination, touchFile } from "./files.js";
import { contactHost, contactRemote, contactUrl, fileOfUrl } from "./hosts.js";
import { isFileRole } from "./program-table.js";
import type { Run } from "./run.js";

const SYSTEM_ROOTS = /^\/(?:bin|boot|dev|etc|home|lib\w*|media|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var)(?:\/|$)/;

/** Whether a word can only be meant as a path, whatever the program. */
export function isSpeltAsPath(text: string): boolean {
  return /^(?:\.{0,2}\/|\.\.?$)/.test(text) && !text.includes("\n");
}

/** An argument whose role is not known is a URL if it has a scheme, and a file if it names or could name one. */
function guess(given: Field, run: Run): string | undefined {
  const assigned = /^(?:--?[\w-]+=@?|@(?=[./]))/.exec(knownStart(given));
  const field = assigned ? dropStart(given, assigned[0].length) : given;
  const known = knownStart(field);
  const file = fileOfUrl(field);
  if (file) touchFile(file, { access: "read" }, run);
  else if (isNetworkUrl(known) || (/^[\w.-]+@[\w.-]+\.\w+:/.test(known) && scpAuthority(known))) {
    if (!/\s/.test(known)) contactRemote(field, undefined, run);
  } else if (field.unknown) {
    if (field.text.includes("/")) touchFile(field, { access: "read" }, run);
  } else if (known !== "" && known.length < 4096 && !known.startsWith("-") && !known.includes("\n")) {
    const { view } = run.analysis;
    const spelt = isSpeltAsPath(known);
    // `/api/users` is data. `/etc/new.conf` and `config/.env` are paths, whether or not they exist.
    const [first = ""] = known.replace(/^\//, "").split("/", 1);
    const top = known.startsWith("/") ? `/${first}` : run.cwd && childOf(run.cwd, first);
    const plausible = SYSTEM_ROOTS.test(known) || (top && view.kind(top) !== "missing" && view.kind(top) !== "unknown");
    if (!plausible && !(spelt && !known.startsWith("/"))) return undefined;
    const path = touchFile(field, { access: "read" }, run);
    return spelt && !assigned ? path : undefined;
  }
  return undefined;
}

function portOf({ parsed }: Run): number | undefined {
  const given = parsed.uses.findLast((use) => use.role === "port")?.field;
  return given ? (/^\d+$/.test(given.text) ? Number(given.text) : 0) : parsed.grammar.entry.port;
}

function touch({ role, field, option }: Use, run: Run): string | undefined {
  const { parsed } = run;
  if (!isFileRole(role) || field.text === "-") return undefined;
  if (parsed.grammar.entry.remote && option === undefined && contactRemote(field, portOf(run), run)) return undefined;
  if (role === "into") {
    const sources = operandsOf(parsed).filter((use) => use.role !== "into" && !use.field.implied);
    return touchDestination(
      field,
      sources.map((use) => use.field),
      option !== undefined,
      run,
    );
  }
  let path: string | undefined;
  for (const each of TOUCHES[role]) path = touchFile(field, each, run);
  if (role === "folder") {
    run.cwd = resolveFile(field, run.cwd, run.analysis);
    run.state = { ...run.state, cwd: run.cwd };
  }
  return path;
}

function setVariable(field: Field, run: Run): void {
  const name = knownStart(field).split("=", 1)[0] ?? "";
  const value = knownStart(field).includes("=") ? dropStart(field, name.length + 1) : undefined;
  judgeVariable(name, value, field.span, run.state, run.scope);
  run.state = assign(run.state, name, { items: value && [value], exported: true });
}

/** Reports what one argument makes the program touch. Returns its canonical path, if it is one. */
function apply(use: Use, run: Run): string | undefined {
  const { field } = use;
  const file = use.role === "url" || use.role === "repository" ? fileOfUrl(field) : undefined;
  if (file) return touchFile(file, { access: "read" }, run);
  switch (use.role) {
    case "guess":
      return guess(field, run);
    case "url":
      contactUrl(field, run);
      break;
    case "host":
      if (!field.text.startsWith("/")) contactHost(field, portOf(run) ?? 0, run);
      break;
    case "repository":
      if (field.text.startsWith("ext::")) runInChildShell(dropStart(field, 5), run.state, run.scope);
      else if (field.unknown?.prefix === "") contactUrl(field, run);
      else if (!contactRemote(field, undefined, run) && isSpeltAsPath(field.text)) return guess(field, run);
      break;
    case "data": {
      const mark = /^(?:[\w.[\]-]*=?@|[\w.[\]-]+=<)/.exec(knownStart(field));
      const path = mark && dropStart(field, mark[0].length);
      if (path && path.text !== "-")
        touchFile({ ...path, text: path.text.replace(/;.*/, "") }, { access: "read" }, run);
      break;
    }
    case "assignment":
      setVariable(field, run);
      break;
    default:
      return touch(use, run);
  }
  return undefined;
}

/** Applies the role of every argument, and returns the known operands in canonical form. */
export function applyRoles(run: Run): string[] {
  const { uses } = run.parsed;
  const operands: string[] = [];
  run.excludes = uses.filter((use) => use.role === "exclude" && !use.field.unknown).map((use) => use.field.text);
  // The destination comes first, while its sources are still in place.
  const paths = new Map<Use, string | undefined>();
  for (const use of uses) if (use.option !== undefined || use.role === "into") paths.set(use, apply(use, run));
  for (const use of uses) {
    const path = paths.has(use) ? paths.get(use) : apply(use, run);
    const listed = use.option === undefined && use.role !== "assignment" && !use.field.unknown && !use.field.implied;
    if (listed) operands.push(path ?? use.field.text);
  }
  const scripts = uses.filter((use) => use.role === "script");
  const words = scripts.filter((use) => use.option === undefined).map((use) => use.field);
  for (const use of scripts) if (use.option !== undefined) runInChildShell(use.field, run.state, run.scope);
  if (words.length > 0) runInChildShell(joinFields(words), run.state, run.scope);
  return operands;
}
