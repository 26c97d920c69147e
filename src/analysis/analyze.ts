import { parse } from "unbash";
import { createCollector } from "./collector.js";
import { parseUrl } from "./destinations.js";
import type { Access, Facts } from "./facts.js";
import type { FileView } from "./file-view.js";
import { createBudget, MAX_COMMAND_BYTES, Unreadable } from "./limits.js";
import { createOverlay } from "./overlay.js";
import { expandHome } from "./paths.js";
import { launch } from "./programs/launch.js";
import type { ProgramTable } from "./programs/program-table.js";
import { judgeUncalled } from "./shell/functions.js";
import type { Analysis, Scope } from "./shell/scope.js";
import { initialState } from "./shell/state.js";
import { walk } from "./shell/walk.js";

/** Where a call would run. */
export interface Surroundings {
  cwd: string;
  home: string;
  view: FileView;
  programs: ProgramTable;
  /** Whether a sandbox will apply the file and network rules to what analysis cannot know. */
  sandboxed: boolean;
}

function checkText(text: string): void {
  if (Buffer.byteLength(text) > MAX_COMMAND_BYTES)
    throw new Unreadable("limit", "it is longer than the limit of 1 MiB");
  const at = text.indexOf("\0");
  if (at >= 0) throw new Unreadable("syntax", "it holds a NUL character", [at, at + 1]);
}

/** What a piece of shell text can do. Reads folders and links; runs nothing and makes no DNS query. */
export function analyzeCommand(text: string, { cwd, home, view: files, programs, sandboxed }: Surroundings): Facts {
  const view = createOverlay(files);
  const spend = createBudget(text.length);
  const collector = createCollector({ view, sandboxed, spend });
  const analysis: Analysis = {
    collector,
    view,
    programs,
    spend,
    contents: new Map(),
    functions: new Map(),
    walk,
    launch,
  };
  const scope: Scope = { analysis, depth: 0, stdin: { from: [] }, writers: new Set() };
  try {
    checkText(text);
    walk(parse(text), [initialState(cwd, home)], scope);
    judgeUncalled(scope);
    return collector.facts;
  } catch (error) {
    // The parser recurses without a bound on some arithmetic.
    const cause = error instanceof RangeError ? new Unreadable("limit", "it is nested too deeply to read") : error;
    if (!(cause instanceof Unreadable)) throw cause;
    const { kind, message: reason, span } = cause;
    return { commands: [], files: [], network: [], unknown: [{ kind, text: "", reason, ...(span && { span }) }] };
  }
}

/** The facts of a tool that opens one path. */
export function analyzePath(path: string, accesses: readonly Access[], where: Surroundings, recursive = false): Facts {
  const collector = createCollector({ ...where, spend: createBudget(0) });
  for (const access of accesses) collector.file(where.cwd, expandHome(path, where.home), { access, recursive }, {});
  return collector.facts;
}

/** The facts of a tool that fetches one URL. */
export function analyzeUrl(url: string, where: Surroundings): Facts {
  const collector = createCollector({ ...where, spend: createBudget(0) });
  for (const destination of parseUrl(url)) collector.destination(destination, {});
  return collector.facts;
}
