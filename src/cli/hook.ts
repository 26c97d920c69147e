import { spawn } from "node:child_process";
import { isAbsolute } from "node:path";
import { dataPaths } from "../config/settings.js";
import type { Client } from "../integrations/clients/client.js";
import { failureOf } from "../integrations/hooks/answer.js";
import { type HookOptions, openDecider } from "../integrations/hooks/decider.js";
import { readAll } from "../integrations/hooks/event.js";
import { idleSeconds, residentSocket } from "../integrations/hooks/relay.js";
import { serveResident } from "../integrations/hooks/resident.js";
import type { HookFlags } from "./hook-register.js";
import { finish } from "./hook-start.js";

function startResident(): void {
  const socket = residentSocket();
  if (!socket) return;
  const args = [...process.argv.slice(1), "--resident", socket];
  const env = { ...process.env, GVAGENT_DATA_DIR: dataPaths().root };
  spawn(process.execPath, args, { cwd: "/", env, detached: true, stdio: "ignore" }).on("error", () => {});
}

async function decideHere(options: HookOptions): Promise<string> {
  // A hook starts in the workspace, which must never supply the policy.
  const relative = [options.policy, options.policyKey, options.workspace]
    .flat()
    .find((path) => path && !isAbsolute(path));
  if (relative) throw new Error(`${relative}: a hook takes only absolute paths`);
  const decider = await openDecider(options);
  const answer = await decider.answer(await readAll(process.stdin), process.cwd());
  await decider.close();
  startResident();
  return answer;
}

export async function hook(client: Client, { resident, ...flags }: HookFlags & { resident?: string }): Promise<void> {
  const options = { client, ...flags };
  if (resident) await serveResident(resident, idleSeconds() * 1000, options);
  else finish(await decideHere(options).catch((error) => failureOf(client, error)));
}
