import type { Client } from "../integrations/clients/client.js";
import { hooksFileOf } from "../integrations/clients/homes.js";
import { hookCommand } from "../integrations/clients/hook-command.js";
import { setHook } from "../integrations/clients/setup.js";
import { terminalText } from "./decision-text.js";
import type { HookFlags } from "./hook-register.js";
import { ownCommand } from "./setup-flags.js";

export async function setup(client: Client, flags: HookFlags & { undo?: boolean }): Promise<void> {
  const file = hooksFileOf(client);
  const words = ["hook", client, ...(flags.skipPrompts ? ["--skip-prompts"] : [])];
  const changed = await setHook(client, flags.undo ? undefined : hookCommand(await ownCommand(words, flags)));
  const lines = flags.undo
    ? [changed ? `Removed the hook from ${file}.` : `${file} has no hook of gvagent's.`]
    : [
        changed
          ? `Put the hook in ${file}. It applies from the next start of ${client}.`
          : `${file} has the hook already.`,
        `\`gvagent doctor\` tries it, and \`gvagent setup ${client} --undo\` removes it.`,
      ];
  process.stdout.write(terminalText(lines));
}
