import { isDeepStrictEqual } from "node:util";
import type { Client } from "./client.js";
import { withCodexTrust } from "./codex-trust.js";
import { hooksFileOf } from "./homes.js";
import { eventOf, hookEntry, isOurs } from "./hook-command.js";
import { openSettings, type Settings } from "./settings-file.js";

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Where the settings hold a hook of ours. */
export function hooksIn(settings: Settings, client: Client): { group: number; index: number; command: string }[] {
  return listOf(settings.get("hooks", eventOf(client))).flatMap((entry, group) =>
    listOf(Object(entry).hooks).flatMap((hook, index) => {
      const { command } = Object(hook);
      return isOurs(command) ? [{ group, index, command }] : [];
    }),
  );
}

function edit(settings: Settings, client: Client, entry: object | undefined): void {
  const list = ["hooks", eventOf(client)];
  const found = hooksIn(settings, client);
  const same = (value: unknown): boolean => isDeepStrictEqual(JSON.parse(JSON.stringify(value)), entry);
  if (found.length === 1 && same(settings.get(...list, found[0]?.group ?? 0))) return;
  for (const { group, index } of found.reverse()) {
    const path = [...list, group, "hooks", index];
    // What the removal would leave empty goes with it.
    while (
      path.length > 1 &&
      (path.length === 4 || Object.keys(Object(settings.get(...path.slice(0, -1)))).length === 1)
    )
      path.pop();
    settings.set(path, undefined);
  }
  if (entry) settings.set([...list, -1], entry);
}

/** Makes `command` the client's one hook of ours, or without it removes ours. Resolves with whether the file changed. */
export async function setHook(client: Client, command: string | undefined): Promise<boolean> {
  const file = hooksFileOf(client);
  const settings = openSettings(file);
  const [hooks = {}, list = []] = [settings.get("hooks"), settings.get("hooks", eventOf(client))];
  if (Object(hooks) !== hooks || Array.isArray(hooks) || !Array.isArray(list))
    throw new Error(`${file}: hooks.${eventOf(client)} is not a list; nothing was changed`);
  if (!command && hooksIn(settings, client).length === 0) return false;
  edit(settings, client, command ? hookEntry(client, command) : undefined);
  return client === "codex" ? withCodexTrust(settings.save, Boolean(command)) : settings.save();
}
