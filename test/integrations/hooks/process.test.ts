import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { CLI } from "../../support/cli.js";
import { machine } from "../../support/clients/machine.js";
import { auditEntries, eventually, policyFile } from "../../support/sessions.js";
import { eventText, meaningOf } from "./support.js";

const LABELLING = `package gvagent.rules

label contains "marked" if input.commands[_].program == "mark"

deny contains {"rule": "marked", "message": "the session is marked"} if "marked" in input.session.labels
`;

function start({ flags = [], variables = {} } = {}) {
  const at = machine({ ".env": "A=1\n" });
  const sockets = join(at.dataDir, "cache/hooks");
  const run = (args, options) => at.run([process.execPath, CLI, ...args], { variables, ...options });

  /** The resident gateways of this data folder. */
  function residents() {
    return readdirSync("/proc").flatMap((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(`--resident\0${sockets}/`) ? [Number(pid)] : [];
      } catch {
        return [];
      }
    });
  }

  onTestFinished(() =>
    eventually(() => {
      rmSync(sockets, { recursive: true, force: true });
      expect(residents()).toEqual([]);
    }),
  );
  return {
    ...at,
    run,
    sockets,
    residents,
    listening: () =>
      eventually(() => expect(readdirSync(sockets).filter((name) => name.length === 20)).toHaveLength(1)),
    async shell(command, more, options) {
      const input = eventText(at.workspace, "Bash", { command }, more);
      const { status, stdout } = await run(["hook", "claude", ...flags], { input, ...options });
      expect(status).toBe(0);
      return meaningOf(stdout);
    },
  };
}

const denied = (why) => ({ effect: "deny", reason: expect.stringContaining(why) });
const PASS = { effect: "pass" };

it("keeps a session's labels from one process to the next", async () => {
  const hook = start({ flags: ["--policy", policyFile({ extends: "default" }, { "rules.rego": LABELLING })] });
  expect(await hook.shell("mark")).toEqual(PASS);
  expect(await hook.shell("ls")).toEqual(denied("[marked]"));
  expect(await hook.shell("ls", { session_id: "two" })).toEqual(PASS);
});

it("denies when it cannot record, is late, or would take the policy from the workspace", async () => {
  const unwritable = start();
  writeFileSync(unwritable.dataDir, "");
  expect(await unwritable.shell("ls")).toMatchObject({ effect: "deny" });
  rmSync(unwritable.dataDir);

  const late = start({ variables: { GVAGENT_HOOK_DEADLINE_S: "0.3" } });
  expect(await late.shell("ls", {}, { input: null })).toEqual(denied("no answer within 0.3 s"));

  const relative = start({ flags: ["--policy", "guardrails.yaml"] });
  writeFileSync(join(relative.workspace, "guardrails.yaml"), "extends: default");
  expect(await relative.shell("ls")).toEqual(denied("only absolute paths"));
});

it.each([[["hook", "cursor"]], [["hook", "claude", "--polcy", "/a"]], [["hook", "codex", "--skip-prompts"]]])(
  "ends %j with the code and a message that block",
  async (args) => {
    expect(await start().run(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/\w/) });
  },
);

describe("the resident gateway", () => {
  const variables = { GVAGENT_HOOK_IDLE_S: "60" };
  const loads = ({ dataDir }) => auditEntries(dataDir).filter(({ action }) => action === "policy.load").length;

  it("answers every call after the first on a private socket, each recorded once", async () => {
    const hook = start({ variables });
    expect(await hook.shell("ls")).toEqual(PASS);
    await hook.listening();
    expect(statSync(hook.sockets).mode & 0o777).toBe(0o700);
    const answers = await Promise.all(["ls", "cat .env", "git push"].map((command) => hook.shell(command)));
    expect(answers.map(({ effect }) => effect)).toEqual(["pass", "deny", "ask"]);
    expect([loads(hook), hook.decisions().length]).toEqual([2, 4]);
    expect(await hook.shell("ls", {}, { input: "x".repeat(2 ** 26 + 1) })).toEqual(denied("64 MiB"));
    expect(await hook.shell("ls")).toEqual(PASS);
  });

  it("ends when idle, with the log signed", async () => {
    const hook = start({ variables: { GVAGENT_HOOK_IDLE_S: "1" } });
    await hook.shell("ls");
    await hook.listening();
    await hook.shell("ls");
    await eventually(() => expect([hook.residents(), readdirSync(hook.sockets)]).toEqual([[], []]));
    expect(await hook.run(["audit", "verify"])).toMatchObject({ status: 0 });
  });

  it("never answers under a policy that has changed or broken", async () => {
    const policy = policyFile({ extends: "default" });
    const hook = start({ variables, flags: ["--policy", policy] });
    await hook.shell("ls");
    await hook.listening();
    writeFileSync(policy, 'extends: default\ncommands: { deny: ["ls"] }');
    expect(await hook.shell("ls")).toEqual(denied("[commands.deny]"));
    await hook.listening();
    writeFileSync(policy, "commands: [");
    expect(await hook.shell("pwd")).toEqual(denied("guardrails.yaml"));
  });

  it("is not shared with a hook that has other secrets to redact", async () => {
    const hook = start({ variables });
    await hook.shell("ls");
    await hook.listening();
    await hook.shell("echo plum-orchard-4471", {}, { variables: { ...variables, SHOP_TOKEN: "plum-orchard-4471" } });
    expect(JSON.stringify(hook.decisions())).not.toContain("plum-orchard");
  });

  it.each(["SIGKILL", "SIGSTOP"])("is done without after %s", async (signal) => {
    const hook = start({ variables });
    await hook.shell("ls");
    await hook.listening();
    const [pid] = hook.residents();
    process.kill(pid, signal);
    try {
      expect([await hook.shell("cat .env"), await hook.shell("ls")]).toEqual([denied("[filesystem.deny]"), PASS]);
    } finally {
      if (signal === "SIGSTOP") process.kill(pid, "SIGCONT");
    }
  });
});
