// The real Claude Code, Codex and Gemini CLI, against a scripted model.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLI } from "../../support/cli.js";
import { machine } from "../../support/clients/machine.js";
import { writeFiles } from "../../support/folders.js";
import { commitAll, policyFile } from "../../support/sessions.js";

const SECRET = "not-for-the-model";
const FILES = { ".env": `NAME=${SECRET}\n`, "kept.txt": "kept\n", "token.txt": SECRET, "src/a.txt": "a\n" };
const GUARDRAILS = {
  extends: "default",
  filesystem: { deny: ["locked/**"] },
  commands: { deny: ["rm:*"], require_confirmation: ["mkdir:*"] },
};
const OWN_TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "WebFetch", "Job", "Terminal", "Publish"];

const CLIENTS = {
  claude: {
    headless: ["-p", "go"],
    permissive: ["--allowedTools", "Bash,Write,Read"],
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path) => ({ name: "Write", input: { file_path, content: "x" } }),
    bookkeeping: { name: "ToolSearch", input: { query: "select:WebSearch" } },
    mcp: (name, input) => ({ name: `mcp__gvagent__${name}`, input }),
    offered: OWN_TOOLS.map((name) => `mcp__gvagent__${name}`),
  },
  codex: {
    headless: ["exec", "go"],
    permissive: ["--sandbox", "danger-full-access"],
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    write(file) {
      const patch = `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`;
      return { name: "exec", input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` };
    },
    bookkeeping: { name: "list_agents", namespace: "collaboration", input: {} },
    mcp: (name, input) => ({ name, namespace: "mcp__gvagent", input }),
    offered: [
      ...OWN_TOOLS.map((name) => `mcp__gvagent.${name}`),
      ...["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"].map((name) => `functions.${name}`),
      "message_user.request_user_input",
    ],
  },
  gemini: {
    headless: ["-m", "gemini-2.5-pro", "--skip-trust", "-p", "go"],
    permissive: ["--yolo"],
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path) => ({ name: "write_file", input: { file_path, content: "x" } }),
    bookkeeping: { name: "write_todos", input: { todos: [] } },
    mcp: (name, input) => ({ name: `mcp_gvagent_${name}`, input }),
    offered: OWN_TOOLS.map((name) => `mcp_gvagent_${name}`),
  },
};

/** Other MCP servers, the user's and a trusted project's, which a launch must not offer. */
function addServers({ home, workspace }) {
  const server = { command: process.execPath, args: [CLI, "mcp", "--sandbox", "bubblewrap"] };
  const table = (name) =>
    `[mcp_servers.${name}]\ncommand = "${server.command}"\nargs = ${JSON.stringify(server.args)}\n`;
  const project = JSON.stringify({ mcpServers: { project: server } });
  writeFiles(workspace, {
    ".mcp.json": project,
    ".gemini/settings.json": project,
    ".codex/config.toml": table("project"),
  });
  writeFiles(home, { ".claude.json": JSON.stringify({ mcpServers: { user: server } }) });
  const trust = `[projects."${workspace}"]\ntrust_level = "trusted"\n`;
  writeFileSync(join(home, ".codex/config.toml"), `\n${table("user")}${trust}`, { flag: "a" });
}

describe.each(Object.entries(CLIENTS))("%s", (name, { headless, permissive, shell, write, ...client }) => {
  function start() {
    const at = machine(FILES);
    commitAll(at.workspace, "kept.txt");
    const policy = policyFile(GUARDRAILS);
    return {
      ...at,
      policy,
      has: (file) => existsSync(join(at.workspace, file)),
      setUp: async () => expect(await at.gvagent(["setup", name, "--policy", policy])).toMatchObject({ status: 0 }),
      plain: (script, options) => at.drive(script, [name, ...headless, ...permissive], options),
      launch(script, options) {
        const flags = ["--policy", policy, "--sandbox", "bubblewrap"];
        return at.drive(script, [process.execPath, CLI, "launch", name, ...flags, "--", ...headless], options);
      },
      effects: () => at.decisions().map(({ details }) => details.effect),
    };
  }

  it("by hook: runs what is allowed, is told why the rest is not, and leaves a chain that verifies", async () => {
    const at = start();
    await at.setUp();
    const { results } = await at.plain([
      shell("touch allowed.txt"),
      write(join(at.workspace, "written.txt")),
      client.bookkeeping,
      shell("rm kept.txt"),
      write(join(at.workspace, "locked/file.txt")),
      shell("cd src && cat ../.env"),
      shell("mkdir unasked"),
      shell(`echo {} > ~/.${name}/${name === "codex" ? "hooks" : "settings"}.json`),
    ]);
    expect(["allowed.txt", "written.txt", "kept.txt"].filter(at.has)).toHaveLength(3);
    expect(["locked", "unasked"].filter(at.has)).toEqual([]);
    expect(results.slice(3)).toEqual(
      ["[commands.deny]", "[filesystem.deny]", "[filesystem.deny]", "approval", "[filesystem.reserved]"].map((why) =>
        expect.stringContaining(why),
      ),
    );
    expect(results.join()).not.toContain(SECRET);
    expect(at.effects()).toEqual(["allow", "allow", "allow", "deny", "deny", "deny", "ask", "deny"]);
    expect(await at.gvagent(["audit", "verify"])).toMatchObject({ status: 0 });
    expect(await at.gvagent(["audit", "replay"])).toMatchObject({ status: 0 });
  });

  it("by hook: a broken policy blocks, and so does a crash", async () => {
    const at = start();
    await at.setUp();
    writeFileSync(at.policy, "commands: [");
    expect((await at.plain([shell("touch made.txt")])).results).toEqual([expect.stringContaining("guardrails.yaml")]);

    const settings = join(at.home, `.${name}`, name === "codex" ? "hooks.json" : "settings.json");
    writeFileSync(settings, readFileSync(settings, "utf8").replace(process.execPath, "false"));
    const trust = name === "codex" ? ["--dangerously-bypass-hook-trust"] : [];
    const { results } = await at.drive([shell("touch made.txt")], [name, ...headless, ...permissive, ...trust]);
    expect(results).toEqual([expect.stringContaining("the hook crashed or hung")]);
    expect(at.has("made.txt")).toBe(false);
  });

  it("by launch: is offered only the gateway's tools, and a hook records none of them again", async () => {
    const at = start();
    await at.setUp();
    addServers(at);
    const { results, tools } = await at.launch(
      [
        client.mcp("Bash", { command: "touch allowed.txt" }),
        client.mcp("Read", { file_path: "kept.txt" }),
        client.mcp("Bash", { command: "rm kept.txt" }),
        client.mcp("Bash", { command: "mkdir unasked" }),
        client.mcp("Bash", { command: `node -p 'fs.readFileSync(".e" + "nv", "utf8")'` }),
        client.mcp("Read", { file_path: "token.txt" }),
        shell("touch built-in.txt"),
      ],
      { variables: { SHOP_TOKEN: SECRET } },
    );
    expect(tools.toSorted()).toEqual(client.offered.toSorted());
    expect(["allowed.txt", "kept.txt", "unasked", "built-in.txt"].filter(at.has)).toEqual(["allowed.txt", "kept.txt"]);
    expect(results).toHaveLength(7);
    expect(results.slice(1, 4)).toEqual(
      ["kept", "[commands.deny]", "approval"].map((why) => expect.stringContaining(why)),
    );
    expect(results.join()).not.toContain(SECRET);
    expect(at.effects()).toEqual(["allow", "allow", "deny", "ask", "allow", "allow"]);
    expect(await at.gvagent(["audit", "verify"])).toMatchObject({ status: 0 });
    expect(readdirSync(join(at.dataDir, "cache")).filter((entry) => entry.startsWith("launch-"))).toEqual([]);
  });

  it("by launch: does not start under a broken policy", async () => {
    const at = start();
    writeFileSync(at.policy, "commands: [");
    expect(await at.launch([shell("touch made.txt")])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("guardrails.yaml"),
      tools: [],
    });
  });
});
