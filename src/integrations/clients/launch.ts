import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { dataPaths } from "../../config/settings.js";
import { rootsOf } from "../../gateway/place.js";
import type { Client } from "./client.js";
import { type Launch, lockClaude } from "./lockdown.js";
import { lockCodex } from "./lockdown-codex.js";
import { lockGemini } from "./lockdown-gemini.js";

const LOCKDOWNS = { claude: lockClaude, codex: lockCodex, gemini: lockGemini };

/** Runs a client on this terminal to its end, and resolves with its exit code. */
export async function launchClient(client: Client, launch: Omit<Launch, "scratch">): Promise<number> {
  const { workspace } = rootsOf(launch.workspace);
  const { root, cache } = dataPaths();
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  // No call can reach the data folder.
  const scratch = mkdtempSync(join(cache, "launch-"));
  // The settings of a client, which a project can add to, pass variables on to the server.
  const server = ["env", "-u", "GVAGENT_MCP_SERVERS", `GVAGENT_DATA_DIR=${root}`, "NODE_OPTIONS=", ...launch.server];
  try {
    const { args, env, afterwards } = await LOCKDOWNS[client]({ ...launch, server, workspace, scratch });
    const child = spawn(client, args, { cwd: workspace, env: { ...process.env, ...env }, stdio: "inherit" });
    // The terminal sends Ctrl-C to the client as well.
    process.on("SIGINT", () => {});
    for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    afterwards?.();
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    throw code === "ENOENT" && path === client ? new Error(`${client} is not on PATH; install it first`) : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
