import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isWithin } from "../../analysis/paths.js";
import type { Client } from "../clients/client.js";

/** The search stops below the home folder, which may be a repository of dotfiles. */
function repositoryOf(folder: string): string | undefined {
  if (isWithin(homedir(), folder)) return undefined;
  return existsSync(join(folder, ".git")) ? folder : repositoryOf(dirname(folder));
}

/**
 * The repository in which the client was started, or else that folder. Claude Code and Gemini CLI name the folder, and
 * Codex starts its hooks in it. `cwd` is where the agent has moved to.
 */
export function workspaceOf(client: Client, startedIn: string, cwd: string): string {
  const named = { claude: process.env.CLAUDE_PROJECT_DIR, gemini: process.env.GEMINI_PROJECT_DIR, codex: undefined };
  const start = resolve(startedIn, named[client] || ".");
  const root = repositoryOf(start) ?? start;
  // The clients keep their worktrees in their own folder of the project. Each is a workspace, not a part of that folder.
  const inner = repositoryOf(resolve(cwd));
  return inner && dirname(inner) === join(root, `.${client}`, "worktrees") ? inner : root;
}
