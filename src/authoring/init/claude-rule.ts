// The shapes that the importers of Claude Code's rules share. Its syntax: https://code.claude.com/docs/en/permissions
import { analyzeCommand, analyzePath } from "../../analysis/analyze.js";
import type { FileView } from "../../analysis/file-view.js";
import { createProgramTable } from "../../analysis/programs/program-table.js";
import type { Finding } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import { createTrial, type ListName, type Lists } from "../history/trial.js";

export type Kind = "allow" | "ask" | "deny";

/** What one rule becomes. Without patterns, `note` says why. */
export interface Translation {
  list?: ListName;
  patterns?: string[];
  /** How its meaning differs. */
  note?: string;
}

export const LIST_OF = { allow: "allow", ask: "require_confirmation", deny: "deny" } as const;

/** Tries lists on a made-up call, with the real analysis and engine. Lists that would not load give undefined. */
export interface Probe {
  command(lists: Lists, text: string): Finding[] | undefined;
  /** As a write. */
  path(lists: Lists, path: string): Finding[] | undefined;
}

export function createProbe(workspace: string, home: string): Probe {
  const programs = createProgramTable();
  const trial = createTrial(programs);
  const view: FileView = { kind: () => "missing", list: () => [], guardedWithin: () => [] };
  const where = { cwd: workspace, home, view, programs, sandboxed: true };
  const context = {
    tool: "Bash",
    request: {},
    principal: { user: "", tenant: "", roles: [] },
    session: { id: "", workspace, home, labels: [] },
    time: "",
    sandboxed: true,
  };
  function findings(lists: Lists, input: PolicyInput): Finding[] | undefined {
    try {
      return trial(lists)(input);
    } catch {
      return undefined;
    }
  }
  return {
    command: (lists, text) => findings(lists, { ...context, ...analyzeCommand(text, where) }),
    path: (lists, path) => findings(lists, { ...context, ...analyzePath(path, ["write"], where) }),
  };
}
