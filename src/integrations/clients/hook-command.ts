import { dataPaths } from "../../config/settings.js";
import type { Client } from "./client.js";

/** The client gives up after this long, and Gemini CLI then runs the call. The command ends before that. */
const CLIENT_TIMEOUT_S = 30;
const KILL_AFTER_S = 25;
const BLOCK =
  "sh -c 'echo gvagent: not run, because the hook crashed or hung. Ask the user to run gvagent doctor. >&2; exit 2'";
const OURS = /\|\| sh -c 'echo gvagent: |(?:^|\/)gvagent hook (?:claude|codex|gemini)\b/;

/** Gemini CLI fills in variables in its settings whatever the quoting, so a quote parts each `$` from what follows. */
function quote(word: string): string {
  return /^[\w/.:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''").replaceAll("$", "$$''")}'`;
}

/**
 * The shell text that a client runs. Exit code 2 with a message is the one failure that blocks in every client, so each
 * other failure becomes that. The variables are set here because a project's settings can set them too.
 */
export function hookCommand(argv: readonly string[]): string {
  const variables = [`GVAGENT_DATA_DIR=${dataPaths().root}`, "NODE_OPTIONS="];
  // Node reads these certificates at every start, and the hook makes no connection.
  const env = ["env", "-u", "NODE_EXTRA_CA_CERTS", ...variables];
  return `${[...env, "timeout", "-s", "KILL", String(KILL_AFTER_S), ...argv].map(quote).join(" ")} || ${BLOCK}`;
}

export function isOurs(command: unknown): command is string {
  return typeof command === "string" && OURS.test(command);
}

export function eventOf(client: Client): string {
  return client === "gemini" ? "BeforeTool" : "PreToolUse";
}

/** An item of the event's list in the client's settings. It matches every tool. */
export function hookEntry(client: Client, command: string): object {
  return client === "gemini"
    ? { matcher: ".*", hooks: [{ name: "gvagent", type: "command", command, timeout: CLIENT_TIMEOUT_S * 1000 }] }
    : { hooks: [{ type: "command", command, timeout: CLIENT_TIMEOUT_S, onFailure: "block" }] };
}
