import { createCollector } from "./collector.js";
import { isNetworkUrl, parseUrl } from "./destinations.js";
import type { Access, Facts } from "./facts.js";
import type { FileView } from "./file-view.js";
import { createBudget, MAX_COMMAND_BYTES, tooDeep, Unreadable } from "./limits.js";
import { createOverlay } from "./overlay.js";
import { expandHome } from "./paths.js";
import { launch } from "./programs/launch.js";
import type { ProgramTable } from "./programs/program-table.js";
import { judgeUncalled } from "./shell/functions.js";
import { parseScript } from "./shell/parse.js";
import { type Analysis, type Scope, subshell } from "./shell/scope.js";
import { initialState } from "./shell/state.js";
import { judgeTrap } from "./shell/traps.js";
import { walk } from "./shell/walk.js";

const MAX_FORKS = 5000;
/** `a[$(cmd)]` in any quoting, but not the plain `${a[$(cmd)]}` or `a[$((1))]`. */
const SUBSCRIPT_CODE = /\w(?:["'\\]|\\\n){0,2}\[(?<!\$\{[#!]?\w{1,64}\[)[^\][\n]*(?:\$["'\\]{0,2}\((?!\()|`)/;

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

/** Handlers and uncalled functions come last. Judging one can define more of either. */
function judgeDeferred(scope: Scope): void {
  const { traps, functions } = scope.analysis;
  const judged = new Set<object>();
  const isNew = (each: object): boolean => judged.size < judged.add(each).size;
  while (judged.size < traps.size + functions.size) {
    scope.analysis.spend(judged.size / 16);
    for (const trap of traps.values()) if (isNew(trap)) judgeTrap(trap);
    for (const definition of functions.values()) if (isNew(definition)) judgeUncalled(definition, subshell(scope));
  }
}

/** What a piece of shell text can do. Reads folders and links; runs nothing and makes no DNS query. */
export function analyzeCommand(text: string, { cwd, home, view: files, programs, sandboxed }: Surroundings): Facts {
  const spend = createBudget(text.length);
  const view = createOverlay(files, spend);
  const collector = createCollector({ view, sandboxed, spend });
  let subscriptCode: boolean | undefined;
  const analysis: Analysis = {
    collector,
    view,
    programs,
    spend,
    contents: new Map(),
    functions: new Map(),
    traps: new Map(),
    aliases: new Set(),
    scripts: new Map(),
    forks: MAX_FORKS,
    hasSubscriptCode: () => {
      subscriptCode ??= SUBSCRIPT_CODE.test(text);
      return subscriptCode;
    },
    walk,
    launch,
  };
  const scope: Scope = {
    analysis,
    depth: 0,
    stdin: { from: [] },
    writers: new Set(),
    anchor: undefined,
    parent: undefined,
    loops: undefined,
    frame: undefined,
    traps: new Set(),
    tested: false,
    optional: false,
    posix: false,
    source: text,
    dropped: { states: [] },
  };
  try {
    checkText(text);
    walk(parseScript(text), [initialState(cwd, home)], scope);
    judgeDeferred(scope);
    return collector.facts;
  } catch (error) {
    // The parser recurses without a bound on some arithmetic.
    const cause = error instanceof RangeError ? tooDeep() : error;
    if (!(cause instanceof Unreadable)) throw cause;
    const { kind, message: reason, span } = cause;
    return { commands: [], files: [], network: [], unknown: [{ kind, text: "", reason, ...(span && { span }) }] };
  }
}

/** The facts of a tool that opens one path. */
export function analyzePath(path: string, accesses: readonly Access[], where: Surroundings, recursive = false): Facts {
  const collector = createCollector({ ...where, spend: createBudget(path.length + where.cwd.length) });
  for (const access of accesses) collector.file(where.cwd, expandHome(path, where.home), { access, recursive }, {});
  return collector.facts;
}

/** The facts of a tool that fetches one URL. */
export function analyzeUrl(url: string, where: Surroundings): Facts {
  const collector = createCollector({ ...where, spend: createBudget(0) });
  // `fetch` drops tabs and line ends and reads `https:host`, so the URL as it understands it counts too.
  const readings = [url, ...(URL.canParse(url) ? [new URL(url).href] : [])];
  for (const destination of readings.filter(isNetworkUrl).flatMap(parseUrl)) collector.destination(destination, {});
  if (collector.facts.network.length === 0) collector.unknown("syntax", url, "it is not the URL of a host", {});
  return collector.facts;
}
