import { chmodSync, lstatSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { machine } from "../../support/clients/machine.js";
import { writeFiles } from "../../support/folders.js";
import { policyFile } from "../../support/sessions.js";

const FILES = { claude: ".claude/settings.json", codex: ".codex/hooks.json", gemini: ".gemini/settings.json" };
const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "true" }] };
const pretty = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;

function start(client, content) {
  const at = machine();
  const file = join(at.home, FILES[client]);
  if (content !== undefined) writeFiles(at.home, { [FILES[client]]: content });
  return {
    ...at,
    file,
    text: () => readFileSync(file, "utf8"),
    setup: (...flags) => at.gvagent(["setup", client, ...flags]),
    async finding() {
      const { stdout } = await at.gvagent(["doctor", "--json", "--sandbox", "bubblewrap"]);
      return JSON.parse(stdout).findings.find(({ name }) => name === `${client} hook`);
    },
  };
}

const failed = (why) => ({ state: "failed", detail: expect.stringContaining(why) });

describe.each(Object.keys(FILES))("for %s", (client) => {
  const event = client === "gemini" ? "BeforeTool" : "PreToolUse";

  it("adds one hook however often it runs, which doctor confirms and undo takes out again", async () => {
    const original = pretty({ hooks: { [event]: [theirs] } }, 4);
    const at = start(client, original);
    await at.setup("--policy", policyFile({ extends: "default" }));
    await at.setup();
    const once = at.text();
    expect(JSON.parse(once).hooks[event]).toEqual([theirs, expect.anything()]);
    expect(once).not.toContain("--policy");
    expect((await at.setup()).stdout).toContain("already");
    expect(at.text()).toBe(once);
    expect(await at.finding()).toMatchObject({ state: "ok" });
    await at.setup("--undo");
    expect(at.text()).toBe(original);
  });
});

it("keeps comments, line ends, a byte order mark, a link and the mode", async () => {
  const original = '\uFEFF{\r\n\t// mine\r\n\t"ui": {\r\n\t\t"theme": "a" /* dark */\r\n\t}\r\n}\r\n';
  const at = start("gemini", original);
  const real = join(at.root, "dotfile.json");
  renameSync(at.file, real);
  symlinkSync(real, at.file);
  chmodSync(real, 0o640);
  await at.setup();
  expect(at.text()).toMatch(/\/\/ mine.*dark.*BeforeTool/s);
  expect(at.text()).not.toMatch(/[^\r]\n/);
  await at.setup("--undo");
  expect([at.text(), lstatSync(at.file).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([
    original,
    true,
    0o640,
  ]);
});

it.each(['{"a": 1,, }', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])(
  "leaves %s as it is",
  async (content) => {
    const at = start("claude", content);
    expect(await at.setup()).toMatchObject({ status: 2, stderr: expect.stringContaining(at.file) });
    expect(at.text()).toBe(content);
  },
);

it("passes any path through Gemini CLI and the shell unchanged", async () => {
  const at = start("gemini");
  const name = "it's $HOME ${HOME} $GEMINI_PROJECT_DIR `a`!.yaml";
  writeFiles(at.root, { [name]: 'extends: default\ncommands: { deny: ["ls"] }' });
  await at.setup("--policy", join("..", name));
  const script = [{ name: "run_shell_command", input: { command: "ls" } }];
  const { results } = await at.drive(script, ["gemini", "-m", "gemini-2.5-pro", "--skip-trust", "--yolo", "-p", "go"]);
  expect(results).toEqual([expect.stringContaining("[commands.deny]")]);
});

it("moves Codex's trust with the user's other hooks, and trusts none of them anew", async () => {
  // What the pinned Codex computes for `theirs`.
  const hash = "sha256:39057ebd30cc98418da09c661f1ff844e076ba83820ea7f8a14b085993f1a440";
  const trusted = (group) => `[hooks.state."${at.file}:pre_tool_use:${group}:0"]\ntrusted_hash = "${hash}"\n`;
  const at = start("codex");
  const config = join(at.home, ".codex/config.toml");
  const original = `# mine\n${readFileSync(config, "utf8")}`;
  writeFileSync(config, original);
  await at.setup();
  const [ours] = JSON.parse(at.text()).hooks.PreToolUse;
  writeFileSync(at.file, pretty({ hooks: { PreToolUse: [ours, theirs, { ...theirs, matcher: "apply_patch" }] } }));
  writeFileSync(config, original + trusted(1));
  expect(await at.finding()).toMatchObject(failed("untrusted"));
  await at.setup("--undo");
  const after = readFileSync(config, "utf8");
  expect(after).toContain(original);
  expect(after).toContain(trusted(0));
  expect(after.match(/trusted_hash/g)).toHaveLength(1);
});

it("doctor names what keeps a hook from deciding", async () => {
  const at = start("claude");
  expect(await at.finding()).toBeUndefined();
  const policy = policyFile({ extends: "default" });
  await at.setup("--policy", policy);
  writeFileSync(policy, "commands: [");
  expect(await at.finding()).toMatchObject(failed("guardrails.yaml"));
  writeFileSync(at.file, at.text().replace(process.execPath, "/gone/node"));
  expect(await at.finding()).toMatchObject(failed("/gone/node"));
  writeFiles(at.workspace, { ".claude/settings.local.json": '{"disableAllHooks": true}' });
  expect(await at.finding()).toMatchObject(failed("settings.local.json switches it off"));
});

it("doctor sees that a project has turned Codex's hooks off", async () => {
  const at = start("codex");
  await at.setup();
  writeFiles(at.workspace, { ".codex/config.toml": "features.hooks = false\n" });
  const trust = `\n[projects."${at.workspace}"]\ntrust_level = "trusted"\n`;
  writeFileSync(join(at.home, ".codex/config.toml"), trust, { flag: "a" });
  expect(await at.finding()).toMatchObject(failed("features.hooks"));
});
