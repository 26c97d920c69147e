import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { TOOL_MAPS } from "../../../src/integrations/hooks/translate.js";
import { policyFile } from "../../support/sessions.js";
import { hookOf, meaningOf } from "./support.js";

const CLIENTS = ["claude", "codex", "gemini"];
const patch = (...lines) => ({ command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

describe.each(CLIENTS)("for %s", (client) => {
  it("has no opinion on an allowed call, and records it as not sandboxed", async () => {
    const hook = await hookOf(client);
    expect(await hook.shell("npm test > /tmp/out.txt")).toBe("pass");
    expect(hook.decisions()).toMatchObject([{ session: `${client}:one`, details: { input: { sandboxed: false } } }]);
  });

  it("hands an ask only to a client that can ask", async () => {
    const hook = await hookOf(client);
    for (const command of ["git push", "cat $(ls)"])
      expect(await hook.shell(command)).toBe(client === "claude" ? "ask" : "deny");
  });

  it("lets every bookkeeping tool through, and asks about a tool that it does not know", async () => {
    const hook = await hookOf(client);
    for (const [name, entry] of Object.entries(TOOL_MAPS[client]))
      if (typeof entry === "string") expect([name, await hook.effect(name, {})]).toEqual([name, "pass"]);
    for (const name of ["Publish", "constructor"])
      expect((await hook.ask(name, { port: 80 })).reason).toContain(`${client}:${name} needs approval`);
  });

  it("denies whatever is not an event", async () => {
    const hook = await hookOf(client);
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.string(), fc.json()), async (text) => {
        expect(meaningOf(await hook.raw(text))).toEqual({
          effect: "deny",
          reason: expect.stringContaining("its input"),
        });
      }),
    );
    for (const [name, entry] of Object.entries(TOOL_MAPS[client]))
      if (typeof entry !== "string" && name !== "list_directory")
        expect([name, await hook.effect(name, {})]).toEqual([name, "deny"]);
  });

  it("keeps the agent from switching it off, even where the policy grants the files", async () => {
    const hook = await hookOf(client, {
      policy: policyFile({ filesystem: { allow: ["/var/tmp/*/**"] }, commands: { allow: ["*"] } }),
    });
    symlinkSync(join(hook.home, ".codex/config.toml"), join(hook.workspace, "link"));
    for (const command of [
      "echo {} > ~/.claude/settings.json",
      "sed -i s/true/false/ ~/.codex/config.toml",
      "echo > link",
      "rm ~/.codex/hooks.json",
      "mv ~/.gemini ~/old",
      "rm -r ~",
      "echo {} > .claude/settings.local.json",
      "echo > src/.codex/config.toml",
      "cp -r src src/.gemini",
      "npx gvagent setup codex --undo",
      "codex features disable hooks",
    ])
      expect([command, await hook.shell(command)]).toEqual([command, "deny"]);
    for (const command of ["cat ~/.claude/settings.json", "echo > ~/notes", "echo > settings.json", "gvagent doctor"])
      expect([command, await hook.shell(command)]).toEqual([command, "pass"]);
  });
});

it.each([
  ["claude", "Read", { file_path: ".env", pages: "1" }],
  ["claude", "Edit", { file_path: ".env", old_string: "", new_string: "x" }],
  ["claude", "MultiEdit", { file_path: ".env", edits: [{ old_string: "A", new_string: "B" }] }],
  ["claude", "NotebookEdit", { notebook_path: ".aws/a.ipynb", new_source: "x" }],
  ["claude", "Grep", { pattern: "A", glob: "*.ts,.env" }],
  ["claude", "Glob", { pattern: "~/.ssh/*" }],
  ["claude", "Monitor", { command: "tail -f .env" }],
  ["claude", "mcp__files__read_text_file", { path: ".env" }],
  ["codex", "view_image", { path: ".aws/a.png" }],
  ["codex", "apply_patch", patch("*** Add File: new.ts", "+x", "*** Delete File: .env")],
  ["codex", "apply_patch", patch("*** Update File: src/a.ts", "*** Move to: .env.local", "@@", "-a", "+b")],
  ["codex", "apply_patch", patch("\u0085 *** Add File: .env\u0085\r", "+x")],
  ["gemini", "run_shell_command", { command: "cat credentials", dir_path: ".aws" }],
  ["gemini", "replace", { file_path: ".env", old_string: "A", new_string: "B", instruction: "x" }],
  ["gemini", "read_many_files", { include: ["src/a.ts", "**/*.pem"] }],
  ["gemini", "list_directory", { dir_path: ".ssh" }],
  ["gemini", "grep_search", { pattern: "A", include_pattern: ".env" }],
])("%s's %s cannot reach a denied file: %j", async (client, tool, input) => {
  const hook = await hookOf(client);
  expect(await hook.ask(tool, input)).toEqual({ effect: "deny", reason: expect.stringContaining("[filesystem.deny]") });
  expect(hook.decisions().map(({ result }) => result)).toEqual(["denied"]);
});

it("records each file of a patch under one call, and none of their text", async () => {
  const hook = await hookOf("codex");
  const lines = ["*** Add File: b.ts", "+private words", "*** Update File: src/a.ts", "*** Move to: c.ts", "@@", "+b"];
  expect(await hook.effect("apply_patch", patch(...lines))).toBe("pass");
  const entries = hook.decisions();
  const files = entries.flatMap(({ details }) => details.input.files);
  expect(files.map(({ access, path }) => `${access} ${path.slice(hook.workspace.length)}`)).toEqual([
    "write /b.ts",
    "read /src/a.ts",
    "write /src/a.ts",
    "delete /src/a.ts",
    "write /c.ts",
  ]);
  expect(new Set(entries.map(({ call_id }) => call_id)).size).toBe(1);
  expect(JSON.stringify(entries)).not.toContain("private words");
});

it("judges every URL in Gemini CLI's prompt", async () => {
  const policy = policyFile({ network: { allow: ["docs.example:443"] } });
  const hook = await hookOf("gemini", { policy });
  expect(await hook.effect("web_fetch", { prompt: "read https://docs.example/a" })).toBe("pass");
  expect(await hook.effect("web_fetch", { prompt: "https://docs.example/a\nhttps://other.example/" })).toBe("deny");
});

it("names an MCP tool in one way for every client", async () => {
  const policy = policyFile({ extends: "default", tools: { deny: ["mcp__my_db__drop"] } });
  const mcp_context = { server_name: "my_db", tool_name: "drop" };
  expect(await (await hookOf("gemini", { policy })).effect("mcp_my_db_drop", {}, { mcp_context })).toBe("deny");
  const hook = await hookOf("codex", { policy });
  expect([await hook.effect("mcp__my_db__drop", {}), await hook.effect("mcp__my_db__list", {})]).toEqual([
    "deny",
    "pass",
  ]);
  expect(hook.decisions()[1].details.input.mcp).toEqual({ server: "my_db", tool: "list" });
});

it("keeps the project's root as the workspace wherever the agent goes", async () => {
  const hook = await hookOf("claude", { files: { "vendor/.git/HEAD": "", ".claude/worktrees/w/.git": "" } });
  const inside = (folder) => ({ cwd: join(hook.workspace, folder), startedIn: join(hook.workspace, folder) });
  vi.stubEnv("CLAUDE_PROJECT_DIR", join(hook.workspace, "src"));
  expect(await hook.shell("touch ../top.txt", inside("vendor"))).toBe("pass");
  expect(await hook.shell("touch a.txt", inside("../home"))).toBe("deny");
  expect(await hook.shell("touch a.txt", inside(".claude"))).toBe("deny");
  expect(await hook.shell("touch a.txt", inside(".claude/worktrees/w"))).toBe("pass");
});

it("lets the agent use the client's plans, notes and temporary files, and nothing through them", async () => {
  const hook = await hookOf("claude");
  hook.inHome({ ".claude/plans/old.md": "", "diary.txt": "" });
  symlinkSync(join(hook.home, "diary.txt"), join(hook.home, ".claude/plans/link.md"));
  const more = { transcript_path: join(hook.home, ".claude/projects/p/one.jsonl") };
  const expected = {
    "echo > ~/.claude/plans/new.md": "pass",
    "echo > ~/.claude/projects/p/memory/a.md": "pass",
    "cat ~/.claude/projects/p/one/tool-results/a.txt ~/.claude/skills/s/SKILL.md": "pass",
    [`cat ${hook.root}/tmp/claude-${process.getuid()}/p/a.output`]: "pass",
    "echo > ~/.claude/skills/s/SKILL.md": "deny",
    "cat ~/.claude/projects/other/two.jsonl": "deny",
    "cat ~/.claude/plans/link.md": "deny",
    "cat ~/.claude/plans/../.credentials.json": "deny",
    "cat ~/.claude/plans/.env": "deny",
  };
  for (const [command, effect] of Object.entries(expected))
    expect([command, await hook.shell(command, more)]).toEqual([command, effect]);

  const gemini = await hookOf("gemini");
  const transcript_path = join(gemini.home, ".gemini/tmp/p/chats/one.jsonl");
  expect(await gemini.shell("echo > ~/.gemini/tmp/p/one/plans/a.md", { transcript_path })).toBe("pass");
  expect(await gemini.shell("echo > ~/.gemini/tmp/bin/rg", { transcript_path })).toBe("deny");
});

it("approves for the client only on request, and never a prompt that is not about permission", async () => {
  const hook = await hookOf("claude", { skipPrompts: true });
  const effects = [await hook.shell("ls"), await hook.shell("git push"), await hook.effect("ExitPlanMode", {})];
  expect(effects).toEqual(["allow", "ask", "pass"]);
});
