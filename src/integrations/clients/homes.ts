import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Client } from "./client.js";

/** The folder of a client's own settings for this user. */
export function homeOf(client: Client): string {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME } = process.env;
  const moved = {
    claude: CLAUDE_CONFIG_DIR,
    codex: CODEX_HOME,
    gemini: GEMINI_CLI_HOME && join(GEMINI_CLI_HOME, ".gemini"),
  };
  return resolve(moved[client] || join(homedir(), `.${client}`));
}

/** The file that holds the user's hooks. */
export function hooksFileOf(client: Client): string {
  return join(homeOf(client), client === "codex" ? "hooks.json" : "settings.json");
}
