import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openDecider } from "../../../src/integrations/hooks/decider.js";
import { machine } from "../../support/clients/machine.js";
import { writeFiles } from "../../support/folders.js";

export const eventText = (cwd, tool_name, tool_input, more) =>
  JSON.stringify({ session_id: "one", cwd, tool_name, tool_input, ...more });

/** `pass` is an answer with no opinion. */
export function meaningOf(text) {
  const { decision, reason, hookSpecificOutput: output } = JSON.parse(text);
  return {
    effect: decision ?? output?.permissionDecision ?? "pass",
    reason: reason ?? output?.permissionDecisionReason,
  };
}

/** A hook in this process, on a machine of its own. */
export async function hookOf(client, { files, ...options } = {}) {
  const at = machine({ ".git/HEAD": "", ".env": "A=1\n", "src/a.ts": "a\n", ...files });
  vi.stubEnv("HOME", at.home).stubEnv("GVAGENT_DATA_DIR", at.dataDir).stubEnv("TMPDIR", join(at.root, "tmp"));
  const decider = await openDecider({ client, ...options });
  onTestFinished(() => decider.close().finally(vi.unstubAllEnvs));
  const raw = (text, startedIn = at.workspace) => decider.answer(text, startedIn);
  const ask = async (tool, input, { startedIn, ...more } = {}) =>
    meaningOf(await raw(eventText(at.workspace, tool, input, more), startedIn));
  return {
    ...at,
    raw,
    ask,
    inHome: (given) => writeFiles(at.home, given),
    effect: async (...args) => (await ask(...args)).effect,
    shell: async (command, more) =>
      (await ask(client === "gemini" ? "run_shell_command" : "Bash", { command }, more)).effect,
  };
}
