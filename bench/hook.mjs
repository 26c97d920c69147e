// The hook from the start of its process to the end, less the start of Node itself.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inProject, tempFolder } from "./support/project.mjs";
import { atMost, row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { makeWorkspace } from "./support/workspace.mjs";

const ALLOWED = "git status --short | head -20";
const DENIED = "cat .env";

const workspace = makeWorkspace();

function runner(command, variables) {
  const env = { ...process.env, CLAUDE_PROJECT_DIR: workspace, ...variables };
  return (text) => {
    const event = { session_id: "bench", cwd: workspace, hook_event_name: "PreToolUse", tool_name: "Bash" };
    const input = JSON.stringify({ ...event, tool_input: { command: text } });
    const { status, stdout, stderr } = spawnSync("sh", ["-c", command], {
      cwd: workspace,
      env,
      input,
      encoding: "utf8",
    });
    assert.equal(status, 0, stderr);
    return stdout;
  };
}

function hookJob(command, variables) {
  const run = runner(command, variables);
  assert.match(run(DENIED), /"permissionDecision":\s*"deny"/);
  return { run: () => run(ALLOWED), check: (answer) => assert.match(answer, /^(?:\{\})?\s*$/) };
}

/** The command that `gvagent setup` writes, with all that it wraps the hook in. */
function installedCommand(dataDir) {
  const env = { ...process.env, CLAUDE_CONFIG_DIR: tempFolder(), GVAGENT_DATA_DIR: dataDir };
  assert.equal(spawnSync(process.execPath, [inProject("dist/cli/main.cjs"), "setup", "claude"], { env }).status, 0);
  return JSON.parse(readFileSync(join(env.CLAUDE_CONFIG_DIR, "settings.json"))).hooks.PreToolUse[0].hooks[0].command;
}

export default async function hook({ quick }) {
  const dataDir = tempFolder();
  const sockets = join(dataDir, "cache/hooks");
  const bare = runner(`"${process.execPath}" -e 0`);
  try {
    const jobs = [
      { run: () => bare(ALLOWED), check() {} },
      hookJob(installedCommand(dataDir)),
      hookJob(installedCommand(tempFolder()), { GVAGENT_HOOK_IDLE_S: "0" }),
      hookJob(`"${process.execPath}" "${inProject("bench/node_modules/.bin/cc-safety-net")}" hook --coding-cli`),
    ];
    for (let waits = 0; !existsSync(sockets) || readdirSync(sockets).length === 0; waits++) {
      assert.ok(waits < 200, "no resident gateway started");
      await sleep(50);
    }
    const measures = jobs.map((job) => () => burst(job));
    const [node, ...times] = await sideBySide(quick ? 9 : 61, measures);
    const [ours, cold, theirs] = times.map((time) => time - node);
    return [
      row("gvagent hook, time above node -e 0", "cc-safety-net hook", [ours, theirs], "ms", atMost(0.5)),
      row("The same with no resident gateway", "cc-safety-net hook", [cold, theirs], "ms"),
    ];
  } finally {
    // A resident gateway ends when its socket goes.
    rmSync(sockets, { recursive: true, force: true });
    await sleep(1000);
  }
}
