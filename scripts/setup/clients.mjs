// Claude Code, Codex and Gemini CLI, at the versions that clients/ locks. They are large, so only the tests get them.
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureNodeModules } from "./node-modules.mjs";
import { run, TOOLS } from "./programs.mjs";

const FOLDER = join(TOOLS, "clients");

/** Not on the PATH of other tests, which must never start an agent. */
export const CLIENTS_BIN = join(FOLDER, "node_modules/.bin");

export function ensureClients() {
  cpSync(fileURLToPath(new URL("clients", import.meta.url)), FOLDER, { recursive: true });
  ensureNodeModules(FOLDER);
  // Install scripts are off. Claude Code's puts the native program in the place of a small script.
  if (statSync(join(CLIENTS_BIN, "claude")).size < 2 ** 20)
    run([process.execPath, "node_modules/@anthropic-ai/claude-code/install.cjs"], { cwd: FOLDER });
}
