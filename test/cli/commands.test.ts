import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandOf } from "../../src/cli/open-session.js";
import { createGateway } from "../../src/index.js";
import { CLI, gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { eventually, policyFile, sessionsOf } from "../support/sessions.js";

const EXEC = ["exec", "--sandbox", "bubblewrap"];
const exec = (args, options) => gvagent([...EXEC, ...args], { cwd: tempFolder(), ...options });

function brokenBubblewrap() {
  const folder = tempFolder({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n" });
  chmodSync(join(folder, "bwrap"), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

describe("check", () => {
  test("underlines what a rule hit, shows the facts and says what would allow it", () => {
    const cwd = tempFolder();
    const policy = policyFile({ filesystem: { allow: ["./**"] }, commands: { allow: ["cat"] } });
    expect(gvagent(["check", "--policy", policy, "-c", "cat 說 | make \x1b[2J"], { cwd })).toEqual({
      status: 1,
      stderr: "",
      stdout: `deny
commands.unlisted: no rule allows \`make \\x1b[2J\`
    cat 說 | make \\x1b[2J
             ^^^^^^^^^^^^
  The operator can add "make:*" to commands.allow.
facts:
  run     cat 說
  run     make \\x1b[2J
  read    ${cwd}/說
`,
    });
  });

  test("exits with 0, 1 or 3, and with 2 and no stack for bad usage or a bad policy", () => {
    const check = (...args) => gvagent(["check", ...args], { cwd: tempFolder() });
    expect(
      [["--", "ls", "-c"], ["-c", "cat .env"], ["-c", "git push"], [], ["--nope"]].map((args) => check(...args).status),
    ).toEqual([0, 1, 3, 2, 2]);
    const policy = policyFile("limits:\n  cpu: 1\n");
    expect(check("--policy", policy, "-c", "ls")).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/^gvagent: .*:2: limits\.cpu: unknown key[^\n]*\n$/),
    });
  });

  test("--batch answers each line in order, a bad one with a denial", () => {
    const line = (command) => JSON.stringify({ tool: "Bash", input: { command } });
    const batch = (input) => gvagent(["check", "--batch"], { cwd: tempFolder(), input });
    const effects = ({ stdout }) =>
      stdout
        .trim()
        .split("\n")
        .map((each) => JSON.parse(each).effect);
    const [good, bad] = [
      batch(`\ufeff${line("ls")}\r\n\r\n${line("echo \u2028; git push")}`),
      batch(`{\n${line("ls")}\n`),
    ];
    expect([good.status, effects(good), bad.status, effects(bad), bad.stderr]).toEqual([
      0,
      ["allow", "ask"],
      2,
      ["deny", "allow"],
      "gvagent: line 1: it is not JSON\n",
    ]);
  });
});

describe("exec", () => {
  test("passes on the streams and the exit code", () => {
    expect(exec(["-c", "tr a b; echo e >&2; exit 9"], { input: "aa" })).toEqual({
      status: 9,
      stdout: "bb",
      stderr: "e\n",
    });
  });

  test("has its own codes for a timeout, a failure and a refusal", () => {
    expect(exec(["--timeout", "200", "--", "sleep", "600"]).status).toBe(124);
    expect(exec(["-c", "git push"])).toMatchObject({ status: 126, stderr: expect.stringContaining("To allow it") });
    const cwd = tempFolder();
    expect(exec(["-c", "touch ran"], { cwd, env: brokenBubblewrap() })).toMatchObject({
      status: 125,
      stderr: expect.stringContaining("No permissions"),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("gives a program the very argv that it was given", async () => {
    const { bash } = await sessionsOf(createGateway)();
    const unit = fc.constantFrom(..."!'\"\\$`~#*?[]{},=:;&|<>() \t\n\r%^-aC/é😀");
    await fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit, maxLength: 6 }), { minLength: 1, maxLength: 12 }), async (words) => {
        const { output, decision } = await bash(commandOf(undefined, ["printf", "%s\\0", ...words]));
        expect([output.split("\0").slice(0, -1), decision.facts.commands[0].args.slice(1)]).toEqual([words, words]);
      }),
    );
  });

  test("leaves nothing running when it is killed, and the next run clears away its files", async () => {
    const [cwd, mark] = [tempFolder(), `600.${process.pid}`];
    const child = spawn(process.execPath, [CLI, ...EXEC, "-c", `setsid sleep ${mark} & echo up; wait`], {
      cwd,
      env: process.env,
    });
    const running = () =>
      readdirSync("/proc").filter((pid) => {
        try {
          return readFileSync(`/proc/${pid}/cmdline`, "latin1").includes(mark);
        } catch {
          return false;
        }
      });
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    await eventually(() => expect(running()).toEqual([]));
    expect([exec(["-c", "true"]).status, gvagent(["audit", "verify"]).status]).toEqual([0, 0]);
    expect(readdirSync("/dev/shm").filter((name) => name.includes(`-${child.pid}-`))).toEqual([]);
  });
});

describe("on a real terminal", () => {
  function terminal(cwd, args) {
    const socket = join(tempFolder(), "tmux");
    const tmux = (...words) => execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...words], { encoding: "utf8" });
    const line = `${commandOf(undefined, [process.execPath, CLI, ...EXEC, ...args])}; echo "status $?"; sleep 600`;
    tmux("new-session", "-d", "-x", "150", "-y", "40", "-c", cwd, "bash", "-c", line);
    onTestFinished(() => tmux("kill-server"));
    const shows = (text) => eventually(() => expect(tmux("capture-pane", "-p")).toContain(text));
    return { tmux, shows, type: (...keys) => tmux("send-keys", ...keys) };
  }

  test.each([
    ["y", 0, true],
    ["", 126, false],
  ])("the prompt escapes control characters, and the answer %j gives %i", async (answer, status, runs) => {
    const cwd = tempFolder();
    const policy = policyFile({ extends: "default", commands: { require_confirmation: ["touch"] } });
    const { shows, type } = terminal(cwd, ["--policy", policy, "-c", "touch ran #\x1b[2K\rls"]);
    await shows("Allow it?");
    await shows("touch ran #\\x1b[2K\\rls");
    type(answer, "Enter");
    await shows(`status ${status}`);
    expect(existsSync(join(cwd, "ran"))).toBe(runs);
  });

  test("--tty passes keys, the size and Ctrl-C to the program", async () => {
    const { shows, type, tmux } = terminal(tempFolder(), [
      "--tty",
      "-c",
      'stty size; read -rp "name? " n; stty size; echo "hi $n"; sleep 600',
    ]);
    await shows("40 150\nname?");
    tmux("resize-window", "-x", "90", "-y", "30");
    type("g");
    await shows("name? g");
    type("o", "Enter");
    await shows("30 90\nhi go");
    type("C-c");
    await shows("status 130");
  });
});

test("doctor starts a real sandbox, and gives the fix when it cannot", () => {
  const doctor = (env) => gvagent(["doctor", "--sandbox", "bubblewrap"], { env });
  expect(doctor()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ok +sandbox: bubblewrap starts.*\n.*limits: .*cgroups/),
  });
  expect(doctor(brokenBubblewrap())).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/failed sandbox: .*No permissions.*\n +\S.*namespaces/),
  });
});
