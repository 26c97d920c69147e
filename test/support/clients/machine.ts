import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { CLIENTS_BIN } from "../../../scripts/setup/clients.mjs";
import { CLI } from "../cli.js";
import { writeFiles } from "../folders.js";
import { auditEntries } from "../sessions.js";

const DRIVE = fileURLToPath(new URL("drive.mjs", import.meta.url));
const PORT = 8080;
const MODEL = `http://127.0.0.1:${PORT}`;
/** Only loopback, and no process outlives the command. */
const APART = "unshare --pid --fork --mount-proc --kill-child bwrap --dev-bind / / --unshare-net".split(" ");

const SETTINGS = {
  ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${MODEL}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses" }
`,
  ".gemini/settings.json": JSON.stringify({
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false },
  }),
};

const VARIABLES = {
  PATH: `${CLIENTS_BIN}:${process.env.PATH}`,
  ANTHROPIC_API_KEY: "made-up-key",
  ANTHROPIC_BASE_URL: MODEL,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  SCRIPTED_KEY: "made-up-key",
  GEMINI_API_KEY: "made-up-key",
  GOOGLE_GEMINI_BASE_URL: MODEL,
  GVAGENT_HOOK_IDLE_S: "0",
};

/** A home, a workspace and a data folder for the running test. They lie outside /tmp, which the default policy opens. */
export function machine(files = {}) {
  const root = mkdtempSync("/var/tmp/gv-");
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, workspace, dataDir, temporary] = ["home", "project", "data", "tmp"].map((name) => join(root, name));
  for (const folder of [workspace, temporary]) mkdirSync(folder);
  writeFiles(home, SETTINGS);
  writeFiles(workspace, files);
  const env = { ...VARIABLES, HOME: home, TMPDIR: temporary, GVAGENT_DATA_DIR: dataDir };

  async function run([program, ...args], { input = "", cwd = workspace, variables = {} } = {}) {
    const child = spawn(program, args, { cwd, env: { ...env, ...variables }, timeout: 55_000, killSignal: "SIGKILL" });
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  /** Runs a command beside a model that makes the script's calls. Adds what the model saw to the result. */
  async function drive(script, command, options) {
    const file = join(root, "model.json");
    writeFileSync(file, JSON.stringify({ script, port: PORT }));
    const result = await run([...APART, process.execPath, DRIVE, file, ...command], options);
    return { ...result, ...JSON.parse(readFileSync(file, "utf8")) };
  }

  return {
    root,
    home,
    workspace,
    dataDir,
    run,
    drive,
    gvagent: (args, options) => drive([], [process.execPath, CLI, ...args], options),
    decisions: () => auditEntries(dataDir).filter(({ action }) => action === "tool.decision"),
  };
}
