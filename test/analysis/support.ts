import { lstatSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { analyzeCommand } from "../../src/analysis/analyze.js";
import { isWithin } from "../../src/analysis/paths.js";
import { createProgramTable } from "../../src/analysis/programs/program-table.js";
import { tempFolder } from "../support/folders.js";

export const HOME = "/home/agent";
export const WORKSPACE = "/ws";

const PROGRAMS = createProgramTable();

/**
 * Shows the real folder `root` at the path `at`. The folders above it and HOME exist but cannot be listed;
 * everything else is unknown.
 */
export function folderView(root, { at = WORKSPACE, guarded = [] } = {}) {
  const real = (path) => root + path.slice(at.length);
  const attempt = (action) => {
    try {
      return action();
    } catch {
      return undefined;
    }
  };
  return {
    kind(path) {
      if (!isWithin(path, at)) return [at, HOME, "/tmp"].some((each) => isWithin(each, path)) ? "folder" : "unknown";
      const stats = attempt(() => lstatSync(real(path)));
      if (!stats) return "missing";
      if (stats.isSymbolicLink()) return { link: readlinkSync(real(path)) };
      return stats.isDirectory() ? "folder" : "file";
    },
    list: (folder) => (isWithin(folder, at) ? (attempt(() => readdirSync(real(folder))) ?? []) : undefined),
    guardedWithin: (folder) => guarded.filter(({ path }) => path !== folder && isWithin(path, folder)),
  };
}

/**
 * A workspace at /ws for the running test. Options: `files` {name: content}, `links` {name: target},
 * `hidden` and `readOnly` (guarded names in the workspace), `programs` (extra table entries), `sandboxed`, `cwd`.
 */
export function surroundings({ files, links = {}, hidden = [], readOnly = [], programs, ...rest } = {}) {
  const root = tempFolder(files);
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target, join(root, name));
  }
  const guarded = [...hidden, ...readOnly].map((name) => ({
    path: join(WORKSPACE, name),
    hidden: hidden.includes(name),
  }));
  return {
    cwd: WORKSPACE,
    home: HOME,
    view: folderView(root, { guarded }),
    programs: programs ? createProgramTable(programs) : PROGRAMS,
    sandboxed: true,
    ...rest,
  };
}

/** The facts of `text` in a new workspace; call it inside a test. */
export function analyze(text, options) {
  return analyzeCommand(text, surroundings(options));
}

/** Each command as `[program, ...args]`. */
export function argvs({ commands }) {
  return commands.map(({ program, args }) => [program, ...args]);
}

/** Each file as `"access path"`. */
export function accesses({ files }) {
  return files.map(({ access, path }) => `${access} ${path}`);
}

/** Each destination as `"host:port"`. */
export function destinations({ network }) {
  return network.map(({ host, port }) => `${host}:${port}`);
}

export function unknownKinds({ unknown }) {
  return unknown.map(({ kind }) => kind);
}
