import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { OWN_SERVER } from "./client.js";
import { CALL_TIMEOUT_S, type Launch, type Lockdown } from "./lockdown.js";

const FEATURES_OFF = `shell_tool view_image apps plugins goals image_generation browser_use computer_use sleep_tool
  tool_suggest shell_snapshot skill_mcp_dependency_install`.split(/\s+/);

function toml(value: unknown): string {
  if (typeof value !== "object" || !value || Array.isArray(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${toml(each)}`)}}`;
}

const overrides = (settings: object): string[] =>
  Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]);

const lineage = (folder: string): string[] => (folder === "/" ? [] : [folder, ...lineage(dirname(folder))]);

async function ask<T>(cwd: string, ...args: string[]): Promise<T> {
  const { stdout } = await promisify(execFile)("codex", args, { cwd, timeout: 60_000, maxBuffer: 2 ** 26 });
  return JSON.parse(stdout);
}

/** Overrides on the command line outrank the user's and the project's settings, and leave the login where it is. */
export async function lockCodex({
  server: [command, ...args],
  workspace,
  scratch,
  args: given,
}: Launch): Promise<Lockdown> {
  // A trusted project's settings can start servers and run hooks on the host.
  const projects = Object.fromEntries(lineage(workspace).map((folder) => [folder, { trust_level: "untrusted" }]));
  const common = overrides({ projects, features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])) });
  const [{ models }, servers] = await Promise.all([
    ask<{ models: object[] }>(workspace, ...common, "debug", "models"),
    ask<{ name: string }[]>(workspace, ...common, "mcp", "list", "--json"),
  ]);
  // No setting removes `apply_patch` or the JavaScript tool: they come with a model's entry in the catalog.
  const bare = {
    tool_mode: undefined,
    apply_patch_tool_type: null,
    supports_search_tool: false,
    experimental_supported_tools: [],
  };
  const catalog = join(scratch, "catalog.json");
  writeFileSync(catalog, JSON.stringify({ models: models.map((model) => ({ ...model, ...bare })) }));
  const own = {
    command,
    args,
    // Codex gives a server only the variables that it names, and the gateway must know the secrets to redact them.
    env_vars: Object.keys(process.env),
    enabled: true,
    required: true,
    default_tools_approval_mode: "approve",
    tool_timeout_sec: CALL_TIMEOUT_S,
  };
  const settings = {
    model_catalog_json: catalog,
    web_search: "disabled",
    sandbox_mode: "read-only",
    "agents.enabled": false,
    // A project's instructions and skills are read on the host, through any link.
    project_doc_max_bytes: 0,
    "skills.include_instructions": false,
    mcp_servers: { ...Object.fromEntries(servers.map(({ name }) => [name, { enabled: false }])), [OWN_SERVER]: own },
  };
  // A background server that is already running would not have these settings.
  return { args: [...common, ...overrides(settings), "--no-daemon", ...given.filter((arg) => arg !== "--no-daemon")] };
}
