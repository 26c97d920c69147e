import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Finding } from "../../gateway/doctor.js";
import { CLIENTS, type Client } from "./client.js";
import { withCodexServer } from "./codex-server.js";
import { listHooks } from "./codex-trust.js";
import { hooksFileOf } from "./homes.js";
import { eventOf, isOurs } from "./hook-command.js";
import { openSettings, type Settings } from "./settings-file.js";
import { hooksIn } from "./setup.js";

/** The settings that make a client skip its hooks, the user's own first. */
function checkSwitches(client: "claude" | "gemini", workspace: string, command: string): void {
  const names = client === "claude" ? ["settings.json", "settings.local.json"] : ["settings.json"];
  const managed = client === "claude" ? "/etc/claude-code/managed-settings.json" : "/etc/gemini-cli/settings.json";
  const layers = [hooksFileOf(client), ...names.map((name) => join(workspace, `.${client}`, name)), managed].map(
    (file) => ({ file, settings: openSettings(file) }),
  );
  const switches: [string[], boolean][] =
    client === "claude"
      ? [
          [["disableAllHooks"], true],
          [["allowManagedHooksOnly"], true],
        ]
      : [[["hooksConfig", "enabled"], false]];
  for (const [path, off] of switches) {
    const last = layers.findLast(({ settings }) => settings.get(...path) !== undefined);
    if (last?.settings.get(...path) === off) throw new Error(`${last.file} switches it off with ${path.join(".")}`);
  }
  for (const { file, settings } of layers)
    if ([settings.get("hooksConfig", "disabled")].flat().some((name) => name === "gvagent" || name === command))
      throw new Error(`${file} switches it off with hooksConfig.disabled`);
}

async function checkCodex(workspace: string): Promise<void> {
  const hooks = await withCodexServer((request) => listHooks(request, workspace));
  const ours = hooks.find(({ command }) => isOurs(command));
  if (!ours?.enabled)
    throw new Error(`Codex does not load it in ${workspace}: it is disabled, or features.hooks is off`);
  if (ours.trustStatus !== "trusted") throw new Error(`Codex skips it, because it is ${ours.trustStatus}`);
}

/** Runs the very command of the settings, on a call that every policy denies. The call is only decided. */
function probe(client: Client, workspace: string, command: string): void {
  const event = {
    session_id: "doctor",
    cwd: workspace,
    hook_event_name: eventOf(client),
    tool_name: client === "gemini" ? "run_shell_command" : "Bash",
    tool_input: { command: `gvagent setup ${client} --undo` },
  };
  const env = { ...process.env, GVAGENT_HOOK_IDLE_S: "0" };
  const options = { cwd: workspace, env, input: JSON.stringify(event), encoding: "utf8", timeout: 30_000 } as const;
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], options);
  if (status !== 0) throw new Error(`its command fails: ${stderr.trim().split("\n")[0]}`);
  const answer = JSON.parse(stdout);
  const reason: string =
    answer.reason ?? answer.hookSpecificOutput?.permissionDecisionReason ?? "it let a call through";
  if (!reason.includes("[filesystem.reserved]")) throw new Error(reason.replace(/\nAsk the user.*/, ""));
}

async function check(client: Client, settings: Settings, workspace: string): Promise<boolean> {
  const [hook] = hooksIn(settings, client);
  if (!hook) return false;
  const matcher = settings.get("hooks", eventOf(client), hook.group, "matcher") ?? "";
  if (!["", "*", ".*"].includes(String(matcher))) throw new Error(`it fires only for the tools that match ${matcher}`);
  if (client === "codex") await checkCodex(workspace);
  else checkSwitches(client, workspace, hook.command);
  probe(client, workspace, hook.command);
  return true;
}

/** A finding for each client that has the hook in its settings. */
export async function diagnoseHooks(workspace = "."): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const client of CLIENTS) {
    const [name, file] = [`${client} hook`, hooksFileOf(client)];
    if (!existsSync(file) || !readFileSync(file, "utf8").includes("gvagent")) continue;
    try {
      if (await check(client, openSettings(file), resolve(workspace)))
        findings.push({ name, state: "ok", detail: `it is on in ${file}, and denied and recorded a trial call` });
    } catch (error) {
      const fix = `Correct what the message names, or run \`gvagent setup ${client}\` again.`;
      findings.push({ name, state: "failed", detail: (error as Error).message, fix });
    }
  }
  return findings;
}
