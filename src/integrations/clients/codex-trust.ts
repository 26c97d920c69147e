import { type Request, withCodexServer } from "./codex-server.js";
import { hooksFileOf } from "./homes.js";
import { isOurs } from "./hook-command.js";

interface ListedHook {
  key: string;
  command?: string;
  source: string;
  eventName: string;
  enabled: boolean;
  currentHash: string;
  trustStatus: string;
}

/** The user's hooks before a tool's use, as Codex would load them in a folder. */
export async function listHooks(request: Request, folder: string): Promise<ListedHook[]> {
  const { data } = await request<{ data: { hooks: ListedHook[] }[] }>("hooks/list", { cwds: [folder] });
  return data.flatMap(({ hooks }) => hooks).filter((hook) => hook.source === "user" && hook.eventName === "preToolUse");
}

/**
 * Saves the hooks file, and has Codex trust our hook, which it would otherwise skip in silence. Codex files trust by a
 * hook's position, so the state of each hook that the edit moves goes with it. No other hook gains trust.
 */
export function withCodexTrust(save: () => boolean, isWanted: boolean): Promise<boolean> {
  return withCodexServer(async (request) => {
    const before = await listHooks(request, "/");
    const changed = save();
    const after = await listHooks(request, "/");
    if (isWanted && !after.some(({ command }) => isOurs(command)))
      throw new Error(`${hooksFileOf("codex")} has the hook, but Codex does not load it. Is features.hooks off?`);

    const states = new Map<string, object | null>();
    for (const { key } of before) if (!after.some((hook) => hook.key === key)) states.set(key, null);
    for (const { key, command, currentHash, trustStatus, enabled } of after) {
      const twins = before.filter((hook) => hook.currentHash === currentHash);
      const was = twins.find((hook) => hook.key === key) ?? twins[0];
      const isTrusted = isOurs(command) || was?.trustStatus === "trusted";
      const isEnabled = isOurs(command) || (was?.enabled ?? enabled);
      if (was?.key === key && isTrusted === (trustStatus === "trusted") && isEnabled === enabled) continue;
      states.set(key, { ...(isTrusted && { trusted_hash: currentHash }), ...(!isEnabled && { enabled: false }) });
    }
    for (const [key, value] of states)
      await request("config/value/write", {
        keyPath: `hooks.state.${JSON.stringify(key)}`,
        value,
        mergeStrategy: "replace",
      });
    return changed || states.size > 0;
  });
}
