import type { Client } from "../clients/client.js";

const MAX_REASON = 4000;

/** No opinion: the client's own permissions decide. */
export const PASS = "{}\n";

/** One line in the client's exact form. Codex runs a denied call if the reason is empty or a key is added. */
export function answerOf(client: Client, decision: "allow" | "ask" | "deny", text: string): string {
  const reason = `gvagent: ${text}`.slice(0, MAX_REASON).toWellFormed();
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: decision,
    permissionDecisionReason: reason,
  };
  return `${JSON.stringify(client === "gemini" ? { decision, reason } : { hookSpecificOutput })}\n`;
}

export function failureOf(client: Client, error: unknown): string {
  const cause = error instanceof Error ? error.message : String(error);
  return answerOf(
    client,
    "deny",
    `Not run, because the hook failed: ${cause}\nAsk the user to run \`gvagent doctor\`.`,
  );
}
